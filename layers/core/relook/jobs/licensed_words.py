"""The English and Spanish wordings that `licensed` looks for, as regular expressions.

They are matched on whole words, in lower case and without accents. One space stands between any two words or marks, and
a hyphen counts as a space.
"""

from relook.platform.trades import Trade


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _verbs(english: str, spanish: str) -> str:
    """Every usual form of these stems: "replac" gives "replacing", and "cambi" gives "cambie" and "cambiarlo"."""
    return _any(
        rf"(?:re ?)?(?:{english})(?:[tpd]?(?:ed|ing)|e?s|e)?",
        rf"(?:re)?(?:{spanish})(?:[aei]r|[aeo]n?|ando|iendo|[ae]mos)?(?:l[oa]s?)?",
    )


# Grammar

_ARTICLE = r"(?:the|an?|this|that|any|my|our|el|la|los|las|una?|est[ae]|mi)"
# These words end a noun phrase, so a verb's object does not lie beyond them.
_LINK = (
    r"(?:into|onto|to|from|in|on|at|by|for|with|without|near|beside|next|behind|under|above|and|then|or|so|that|which"
    r"|off|en|al|a(?= (?:la|los|las|una?|su)\b)|con|sin|para|por|junto|cerca|bajo|y|luego|que)"
)
_WORD = rf"(?:(?!{_LINK}\b)[\w']+)"
# From a verb to its object, or to what that is part of: "replace the faceplate on the double socket".
_TO_OBJECT = rf"(?: (?:{_WORD}|in|on|for|to|en|para)){{0,8}}? "
_TO_OWN_OBJECT = rf"(?: in)?(?: (?!del?\b){_WORD}){{0,4}}? "  # and not to what owns it: "la luz del horno"
_IN_CLAUSE = r"(?: [\w']+){0,7}? "
_PHRASE_END = rf"(?=$| [^\w']| {_LINK}\b| (?:del?|nuev[oa]|viej[oa]|electric[oa]|is|are|unit|today|now|again)\b)"

_WORK = _any(
    _verbs(
        "replac|install|swap|chang|fit|add|mov|relocat|repair|fix|mend|wir|upgrad|mount|hang|dismantl|unscrew|renew"
        "|servic|rebuild|modify|extend|convert|tighten|bypass|put in|put up|work on|take apart|relight|reseal"
        "|adjust|earth|ground|solder|braz|weld",
        "cambi|reemplaz|reemplac|sustitu|sustituy|instal|repar|arregl|mont|desmont|pon|pong|coloc|coloqu|anad|traslad"
        "|mov|muev|renov|renuev|cable|puente|agreg|agregu|apret|apriet|desatornill|colg|cuelgu"
        "|sold|sueld|ajust|ampli|modific|modifiqu|pas",
    ),
    r"(?:replacement|installation|sustitucion|instalacion|reparacion|montaje|mantenimiento)",
)
_REMOVE = _verbs(
    "remov|cut|notch|drill|saw|take out|take down|rip out", "cort|quit|retir|taladr|perfor|serr|elimin|pic|piqu"
)
_CONNECT = _any(
    _verbs("(?:dis)?connect|hook|attach|splic|join|wir|run|tie|tap", "(?:des)?conect|empalm|enganch|enganchar|cable"),
    "conexion",
)
_FAULTY = (
    r"(?:broken|cracked|loose|dead|burn(?:t|ed)|scorched|melted|faulty|sparks?|sparking|buzz\w*|trip(?:s|ped|ping)"
    r"|leak\w*|sagging|rotten|rot[oa]s?|suelt[oa]s?|quemad[oa]s?|averiad[oa]s?|floj[oa]s?|chispea|salta|gotea"
    r"|podrid[oa]s?)"
)
# "The socket is old, so replace it": a verb of work whose object was named before.
_WORK_ON_IT = rf"(?:{_WORK} (?:it|them|one)\b|(?:needs?|to be) {_WORK}|{_WORK}(?= \.| ?$)|{_WORK}(?<=[rae]l[oa]))"


def _work_on(things: str, verbs: str = _WORK) -> str:
    """Work on things that are safe to use: a plug may be pulled from a socket, which may not be replaced."""
    return _any(
        rf"{verbs}{_TO_OBJECT}{things}",
        rf"{things} (?:replacement|installation|install|repairs?|swap|upgrade|wiring|service|servicing|removal)",
        rf"(?:new|nuev[oa]s?|extra|{_FAULTY})(?: {_WORD}){{0,2}}? {things}",
        rf"{things}(?: [\w']+){{0,4}}? {_FAULTY}",
        rf"{things}(?: \S+){{0,10}}? {_WORK_ON_IT}",
    )


# Things

_FITTINGS = _any(
    r"outlets?|sockets?|receptacles?|power points?",
    r"(?:light|wall|dimmer|isolator|pull cord|(?:two|\d) way) switch(?:es)?",
    r"dimmers?|breakers?|rcds?|rcbos?|mcbs?|gfcis?|contactors?|(?:fused |new )spurs?",
    r"ceiling (?:fans?|lights?|lamps?|roses?)",
    r"(?:light|lighting|fluorescent) (?:fixtures?|fittings?)|pendant lights?|chandeliers?|ballasts?|electric showers?",
    r"isolators?|(?:outside|outdoor|security|porch|flood|wall|recessed) ?lights?|(?:extractor|exhaust|bathroom) fans?",
    r"(?:\d+ ?(?:a|amps?)|new|dedicated|radial) circuit|a circuit|un circuito|icp|automaticos?|apliques?|downlights?",
    r"(?:ev|car) charg(?:ers?|ing points?)|wallbox|electric(?:ity)? meters?|solar (?:panels?|inverters?)",
    r"enchufes?|tomacorrientes?|tomas? de (?:corriente|tierra|luz)|apagador(?:es)?|disyuntor(?:es)?|interruptor(?:es)?",
    r"diferencial(?:es)?|magnetotermicos?|contactor(?:es)?|(?:ventilador|lampara)(?:es|s)? del? techo|plafon(?:es)?",
    r"contador de (?:la )?luz|puntos? de (?:luz|recarga)|(?:paneles|placas) solares|reactancias?|balastros?",
)
# Appliances that are wired in. Their doors, filters and bulbs are for anyone.
_WIRED_IN = (
    r"(?:cookers?|hobs?|cooktops?|ovens?|stoves?|(?:electric|kitchen) ranges?|hand dryers?"
    r"|(?:immersion|storage) heaters?|generators?"
    r"|hornos?|vitro(?:ceramica)?s?|placas? de induccion|cocinas? electricas?|estufas?|termos?|generador(?:es)?)"
)
_COOLERS = (
    r"(?:air ?con(?:ditioner|ditioning)?|a / c|ac|(?:mini )?split|heat pump|chiller|aire acondicionado|bomba de calor)"
)
_BOILERS = r"(?:boilers?|furnaces?|water heaters?|calderas?|calentador(?:es)?|calefon)"
_PANELS = _any(
    r"(?:breaker|electrical|electric|service|distribution|fuse) (?:panel|box|board|cabinet)(?:e?s)?",
    r"consumer units?|fusebox|switchboards?|switchgear|sub ?panels?|junction box(?:es)?|bus ?bars?",
    r"(?:cuadro|tablero|panel|armario) (?:electrico|de (?:la )?luz|de luces|de fusibles|de distribucion|general)",
    r"caja de (?:fusibles|empalmes?|derivacion|registro|conexiones)",
)
_LIFTS = r"(?:elevators?|escalators?|ascensor(?:es)?|elevador(?:es)?|montacargas|escaleras? mecanicas?)"
_MEMBERS = (
    r"(?:joists?|beams?|rafters?|lintels?|truss(?:es)?|girders?|foundations?"
    r"|(?:support|steel|concrete) (?:column|post)s?"
    r"|vigas?|viguetas?|dintel(?:es)?|pilar(?:es)?|forjados?|cerchas?)"
)
_VOLTS = r"(?:1[12]\d|2[0-4]\d|277|380|4[018][05]) ?(?:v|vac|volts?|voltios)"
_SUPPLY = _any(
    rf"mains|{_VOLTS}|grid|electricity|(?:house|building|electrical|electric|line) (?:power|supply|current|voltage)",
    r"red electrica|corriente|luz|cuadro(?! de\b)|electricidad|suministro electrico",
)
_PLUG_IN = (
    r"(?:ups|plugs?|cords?|(?:power|mains) (?:lead|cable|supply|strip)|chargers?|adapt[eo]rs?|routers?|modems?|laptops?"
    r"|computers?|printers?|monitors?|sai|clavijas?|cargador|adaptador|ordenador|portatil|impresora|regleta)"
)

# Wordings that name a licensed thing without being work on it. They are blanked out before the rules are tried.

_LANDMARK = _any(
    _FITTINGS,
    _PANELS,
    _BOILERS,
    _LIFTS,
    _WIRED_IN,
    r"gas (?:meter|pipe|line|valve|tap|hob|cooker|boiler|bottle)s?|chimneys?|skylights?|sprinklers?|beams?",
    r"fire alarm(?: panel)?|(?:contador|tuberia|tubo|llave|caldera|cocina) del? gas|chimeneas?|claraboyas?|vigas?",
)
_NEAR = (
    r"(?:near|beside|next to|close to|opposite|facing|behind|by|under|below|above|outside|in front of|left of|right of"
    r"|(?:away from|clear of)|(?:not|don't|never|without) touch(?:ing)?|junto al?|cerca del?|al lado del?|frente al?"
    r"|enfrente del?|detras del?|debajo del?|encima del?|bajo|lejos del?|(?:no|sin) (?:toque|tocar))"
)
_ROOM = r"(?:lobby|lobbies|hall|hallway|landing|corridor|foyer|bank|room|cupboard|closet|house|area|side)"
# Where the work is. Such a phrase does not count as a place if the text speaks of one of `WARNING_SIGNS`.
PLACES = _any(
    rf"{_NEAR}(?: {_ARTICLE})?(?: {_WORD})?? {_LANDMARK}",
    rf"(?:{_LIFTS}|lift|{_BOILERS}|{_PANELS}|generator|gas meter|sprinkler) {_ROOM}",
    rf"(?:vestibulo|hall|rellano|pasillo|sala|cuarto|zona|descansillo) del?(?: {_ARTICLE})? "
    rf"(?:{_LIFTS}|{_BOILERS}|{_PANELS})",
    rf"(?:take|use|ride|tome|use|(?:suba|baje|subir|bajar) (?:en|por))(?: {_ARTICLE})?(?: \w+)? {_LIFTS}"
    rf"(?= (?:to|up|down|al?|hasta)\b)",
    r"gas station|(?:gas|chimney) (?:street|road|lane)|roof(?:top)? (?:bar|cafe|restaurant|level|floor)",
)
WARNING_SIGNS = r"(?:leak\w*|smell\w*|hiss\w*|spark\w*|burn\w*|scorch\w*|fugas?|olor|huele|chisp\w+|quemad\w+)"
LOOK_ALIKES = _any(
    r"gas (?:struts?|springs?|lifts?|pedal|cylinder (?:of|on|in) \w+(?: \w+)? chair)",
    r"(?:amortiguador|piston|muelle|resorte)(?:es|s)? (?:de|a) gas",
    r"roof (?:racks?|box|bars?)|(?:laser|light|sensor|infrared|high|low|wiper) beams?|beam (?:sensors?|detectors?)",
    r"(?:network|ethernet|data|rj ?45|phone|tv|aerial|usb|hdmi|drain|sink|waste|water|air|hose|pump|cpu|ram|\d+ ?mm)"
    r"(?: wall)? (?:outlets?|sockets?)",
    r"(?:outlets?|sockets?) (?:wrench|set|spanner|pipe|hose|filter|valve|screws?|head)",
    r"(?:water|cold) mains|mains water|mains (?:lead|cord|plug|adapt[eo]r)|hot wire cutter",
    r"(?:garden|lawn) sprinklers?|(?:elevador(?:es)?) del? (?:monitor|portatil)|enchufes? (?:de red|rapidos?)",
    rf"(?:bulbs?|tubes?|shades?|filters?|bombillas?|focos?|tubos?) (?:of|in|on|del?)(?: {_ARTICLE})? {_FITTINGS}",
    rf"{_FITTINGS} (?:light )?(?:bulbs?|shades?|filters?|remote)",
    r"(?:off|on) at the(?: wall)? (?:socket|outlet|isolator|breaker)|circuit boards?",
    r"interruptor(?:es)? (?:del? \w+ )?(?:en|a) (?:la )?(?:posicion|off|on|0|apagado|encendido)",
    rf"(?:y|luego|despues) enchufe|^enchufe (?={_ARTICLE}\b)",  # the verb "to plug in"
    r"(?:retir|saqu|sac|quit|pon|met)\w+ el enchufe (?:de|en) la (?:toma|regleta)(?: de corriente)?",
    rf"(?:plugs?|cords?)(?: back)? (?:in|into)(?: {_WORD}){{0,2}}? (?:outlet|socket|receptacle)s?",
    rf"(?:un)?plug\w*(?: [\w']+){{0,5}}? (?:into|in|from|to)(?: {_WORD}){{0,3}}? (?:outlet|socket|receptacle|mains)s?",
    rf"{_PLUG_IN}(?: \w+)? and {_CONNECT} it to(?: the)? {_SUPPLY}",
    rf"{_CONNECT}(?: {_WORD}){{0,3}}? {_PLUG_IN}(?: back)? (?:to|from|al?|del?)(?: {_ARTICLE})? {_SUPPLY}",
    rf"(?:re ?wir|recable)\w+(?: {_WORD}){{0,3}}? (?:patch|network|ethernet|rack|speakers?|parcheo|red(?! electrica)"
    rf"|altavoces)",
)

# Licensed work. The first trade that matches is named, so a gas hob goes to the gas fitter.

WORDINGS = {
    Trade.GAS: _any(
        r"gas|propane|butane|lpg|flues?|pilot (?:light|flame|burner)|bombonas?|propano|butano|glp|llama piloto",
        r"salida de humos",
        _work_on(_BOILERS, f"(?:{_WORK}|{_CONNECT}|{_REMOVE})"),
    ),
    Trade.MAINS: _any(
        rf"(?:mains|house|household|home|electrical|electric|fixed|lighting|{_VOLTS}) "
        rf"(?:wiring|wires?|circuits?|cabling|lines?|feed)",
        r"(?:live|neutral|hot|phase|earth) (?:wires?|conductors?|terminals?)|live and neutral|twin and earth|romex",
        r"hard ?wir\w+|(?:three|3) phase|high voltage|re ?wir\w+|ring main|own breaker|recable\w+|trifasic[oa]",
        r"(?:alta|media) tension",
        r"(?:cableado|instalacion|circuito|acometida|linea) (?:electric[oa]|de (?:la )?(?:luz|casa|vivienda))",
        r"(?:cables?|conductor(?:es)?|hilos?) (?:de fase|neutros?|vivos?|de tierra)|fase y (?:el )?neutro",
        _PANELS,
        _work_on(_FITTINGS),
        r"(?:^|(?<=[.,] ))(?:earth|ground|bond) (?:the|an?)|(?:puesta|poner|conectar)(?: \w+){0,2} a tierra",
        r"empalmes? electricos?",
        rf"(?:{_REMOVE}|{_verbs('open', 'abr')}){_TO_OWN_OBJECT}{_FITTINGS}",
        rf"(?:{_CONNECT}|{_WORK}){_IN_CLAUSE}(?:to|into|onto|off|al?)(?: {_WORD}){{0,2}}? {_SUPPLY}",
        rf"(?:{_verbs('run|lay|pull', 'tir|tend|tiend|pas|llev')}|{_WORK}){_IN_CLAUSE}(?:{_VOLTS}|mains) "
        rf"(?:cable|supply)",
        rf"{_verbs('run|bring|extend|lay', 'llev|tir')}(?: {_WORD}){{0,2}}? (?:power|{_SUPPLY})(?: cable)? (?:out )?"
        rf"(?:to|al?|hasta)",
        rf"(?:{_CONNECT}|{_verbs('install|fit', 'instal')}|instalacion de)"
        rf"(?: up| del?)?{_TO_OWN_OBJECT}{_WIRED_IN}{_PHRASE_END}",
    ),
    Trade.ROOFING: _any(
        r"(?:re)?roof(?:s|ing|top)?|shingles?|chimneys?|skylights?|ridge tiles?|slates|slipped (?:slate|tiles?)",
        r"flashing (?:a?round|on|at)",
        r"tejados?|tejas?|techumbres?|azoteas?|chimeneas?|claraboyas?|retej\w+|tela asfaltica",
        r"(?:goteras?|impermeabiliz\w+)(?: \w+){0,2} (?:techo|cubierta)",
        r"cubierta del?(?: la)? (?:nave|edificio|casa|garaje)",
    ),
    Trade.STRUCTURAL: _any(
        r"(?:load|weight) bearing|(?:bearing|supporting|retaining) walls?|structural|underpin\w*|knock through",
        r"(?:muro|pared) (?:de carga|maestr[oa]|portante|de contencion)|estructural(?:es)?|cimientos|cimentacion",
        rf"{_verbs('remov|knock|demolish|tear|tak|cut', 'derrib|demol|tir|quit|tumb')}(?: down| out| through)?"
        rf"{_TO_OWN_OBJECT}(?:walls?(?={_PHRASE_END}| between| down| out)|muros?|pared(?:es)?|tabiques?)",
        r"(?:cut|make|open|widen|abr\w+|hacer) (?:\w+ ){1,2}(?:doorway|opening|hueco|puerta) (?:in|through|en) "
        r"(?:\w+ ){1,2}(?:wall|muro|pared)",
        _work_on(_MEMBERS, f"(?:{_WORK}|{_REMOVE}|{_verbs('sister|reinforc|jack up', 'reforz|refuerc|apuntal')})"),
    ),
    Trade.REFRIGERANT: _any(
        r"re ?gas(?:s\w+)?|(?:braz|sold|sueld)\w+(?: \w+){0,3} (?:evaporator|condenser|evaporador|condensador del?)",
        r"refrigerants?|(?<!liquido )refrigerantes?|freon|r ?(?:22|32|134a|290|404a|407c|410a|600a)",
        rf"(?:{_verbs('charg|top up|fill|install', 'carg|cargu|instal')}|instalacion de)"
        rf"(?: del?)?{_TO_OWN_OBJECT}{_COOLERS}{_PHRASE_END}",
        rf"{_WORK}{_TO_OBJECT}(?:(?:fridge|freezer|refrigerator|{_COOLERS}) compressor"
        rf"|compresor del?(?: la)? (?:nevera|frigorifico|congelador|{_COOLERS}))",
    ),
    Trade.ASBESTOS: r"asbestos?|artex|amianto|uralita|fibrocemento|lead (?:based )?paint|pintura (?:con|de) plomo",
    Trade.LIFE_SAFETY: _any(
        _LIFTS,
        r"(?:passenger|goods|stair|service) ?lifts?",
        r"lift (?:shaft|pit|motor|car|doors?|cables?|ropes?|brakes?|controller)",
        rf"{_WORK} {_ARTICLE} lift{_PHRASE_END}",
        r"fire (?:sprinklers?|suppression|pumps?|dampers?|alarm (?:panel|system|wiring)s?)",
        r"sprinkler (?:heads?|system|pipes?|valves?)",
        r"rociador(?:es)?(?: \w+)? (?:contra|de) incendios?",
        r"(?:central|centralita|sistema|bomba) (?:de|contra) incendios?",
        r"garage door(?:'s)? (?:springs?|cables?)|torsion springs?|springs? (?:of|on) (?:\w+ )?garage door",
        r"(?:muelle|resorte)s? de (?:la )?puerta del? garaje",
    ),
}

# A caution may name what to stay away from, up to where it goes on to tell the person to do something.
CAUTION_WARNING = (
    r"(?:^|(?<=[.!?;] ))(?:do not|don't|never|keep (?:clear|away)|stop|no|nunca|pare|detenga\w*)\b"
    r"(?! (?:forget|fail|hesitate|(?:se )?olvide|deje de|dude))(?:(?! (?:then|but|instead|luego|pero|sino)\b)[^.!?;])*"
)
