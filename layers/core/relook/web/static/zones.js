// Drawing zones on a picture, by touch, mouse or keyboard.
//
//   const editor = zoneEditor(element, { picture, zones, roles, polygons, names, most, onChange });
//   editor.zones   // [{ role, name, polygon }], as the API takes them, with an outline that is still open
//
// Other fields of a zone that is handed in come back with it. With `places`, a list of { name, role }, only those
// can be drawn, each of them once.

import { button, make, say } from "./elements.js";
import { t } from "./words.js";
import * as shapes from "./zone-shapes.js";

export { bounds, boxPolygon } from "./zone-shapes.js";

const SVG = "http://www.w3.org/2000/svg";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.005;
const LONG_STEP = 0.05;
const MOST_CORNERS = 256;
const ROLES = {
  watch: t("Watch"),
  critical: t("Critical"),
  ignore: t("Ignore"),
  work: t("Work here"),
  keep: t("Keep as it is"),
};

document.head.append(make("link", { rel: "stylesheet", href: new URL("zones.css", import.meta.url) }));

export const zoneEditor = (element, options) => new ZoneEditor(element, options);

class ZoneEditor {
  #options;
  #zones;
  #past = []; // earlier states of the zones, for Undo
  #chosen = -1; // the index of the selected zone
  #draft = null; // the corners of a polygon that is being tapped out
  #drag = null;
  #parts;

  constructor(element, { picture, zones = [], ...options }) {
    const roles = ["watch", "critical", "ignore"];
    this.#options = { roles, polygons: true, names: true, most: 64, onChange() {}, ...options };
    this.#zones = structuredClone(zones);
    this.#parts = this.#build(element, picture);
    this.#offerUndrawnPlace();
    this.#show();
  }

  get zones() {
    // An open outline is drawn like any zone, so it is saved like one.
    return structuredClone((this.#draft && this.#withAdded(this.#draft)) ?? this.#zones);
  }

  #build(element, picture) {
    const { roles, places, polygons } = this.#options;
    const choices = places?.map((place, at) => new Option(place.name, at));
    const parts = {
      next: choices
        ? make("select", { ariaLabel: t("The place to draw") }, ...choices)
        : this.#roleChoice(roles[0], t("Role of the next zone")),
      box: button(t("Add a box"), () => this.#add(shapes.boxPolygon([0.35, 0.35, 0.65, 0.65]))),
      outline: button("", () => this.#toggleDraft()),
      undo: button(t("Undo"), () => this.#undo()),
      svg: document.createElementNS(SVG, "svg"),
      handles: make("div"),
      hint: make("p", { className: "quiet zones-hint", role: "status" }),
      list: make("ol", { className: "zones-list" }),
    };
    parts.next.hidden = parts.next.length < 2;
    parts.next.onchange = () => this.#showPicture();
    parts.outline.hidden = !polygons;
    parts.svg.setAttribute("viewBox", "0 0 1 1");
    parts.svg.setAttribute("preserveAspectRatio", "none");
    parts.svg.ariaHidden = "true";
    const image = make("img", { src: picture, alt: t("The picture that the zones lie on"), draggable: false });
    parts.stage = make("div", { className: "zones-stage" }, image, parts.svg, parts.handles);
    parts.stage.onpointerdown = (event) => this.#press(event);
    parts.stage.onpointermove = (event) => this.#move(event);
    parts.stage.onpointerup = parts.stage.onpointercancel = (event) => this.#release(event);
    parts.stage.onkeydown = (event) => this.#key(event);
    const tools = make("div", { className: "actions" }, parts.next, parts.box, parts.outline, parts.undo);
    element.classList.add("zones");
    element.replaceChildren(tools, parts.stage, parts.hint, parts.list);
    return parts;
  }

  #roleChoice(role, ariaLabel) {
    const roles = [...new Set([...this.#options.roles, role])];
    return make("select", { ariaLabel }, ...roles.map((each) => new Option(ROLES[each], each, false, each === role)));
  }

  // The role and the name that the next zone gets.
  #next() {
    const { value } = this.#parts.next;
    return this.#options.places?.[value] ?? { role: value, name: "" };
  }

  // Changes

  #commit(zones, { before = this.#zones, focus } = {}) {
    this.#past.push(before);
    this.#zones = zones;
    this.#chosen = Math.min(this.#chosen, zones.length - 1);
    this.#show(focus);
    this.#options.onChange(this.zones);
  }

  // The zones with one of them changed.
  #with(at, changes) {
    return this.#zones.with(at, { ...this.#zones[at], ...changes });
  }

  // The zones with a new one at the end, or null if that encloses nothing or there is no room for it.
  #withAdded(polygon) {
    const zone = { ...this.#next(), polygon };
    const others = this.#zones.filter(({ name }) => !this.#options.places || name !== zone.name);
    const fits = shapes.area(polygon) >= shapes.LEAST_AREA && others.length < this.#options.most;
    return fits ? [...others, zone] : null;
  }

  #add(polygon) {
    const zones = this.#withAdded(polygon);
    if (!zones) return this.#show();
    this.#chosen = zones.length - 1;
    this.#commit(zones, { focus: { zone: this.#chosen } });
    this.#offerUndrawnPlace();
  }

  // Selects a place that has no zone yet. Otherwise the next stroke would replace the one that was just drawn.
  #offerUndrawnPlace() {
    const at = this.#options.places?.findIndex(({ name }) => !this.#zones.some((zone) => zone.name === name));
    if (at >= 0) this.#parts.next.value = at;
  }

  #reshape(at, polygon, focus) {
    const fit = polygon.length <= MOST_CORNERS && shapes.area(polygon) >= shapes.LEAST_AREA;
    if (fit) this.#commit(this.#with(at, { polygon }), { focus });
  }

  #remove(at) {
    this.#commit(this.#zones.toSpliced(at, 1));
    this.#parts.box.focus();
  }

  #undo() {
    if (this.#draft?.length) this.#draft.pop();
    else if (this.#past.length) [this.#zones, this.#chosen] = [this.#past.pop(), -1];
    this.#show();
    this.#options.onChange(this.zones);
  }

  #toggleDraft() {
    const corners = this.#draft;
    [this.#draft, this.#chosen] = [corners ? null : [], -1];
    if (corners?.length >= 3) this.#add(corners);
    else this.#show();
  }

  // Pointer and keys

  #pointAt(event) {
    const { left, top, width, height } = this.#parts.stage.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height];
  }

  #press(event) {
    if (event.button || !event.isPrimary) return;
    event.preventDefault();
    const [from, grip] = [this.#pointAt(event), event.target.grip];
    if (this.#draft) {
      if (grip?.closes || this.#draft.length === MOST_CORNERS) return this.#toggleDraft();
      this.#draft.push(shapes.inside(from));
      this.#options.onChange(this.zones);
      return this.#show();
    }
    this.#parts.stage.setPointerCapture(event.pointerId);
    this.#drag = { from, grip, before: this.#zones };
    this.#chosen = grip?.zone ?? -1;
    if (grip?.edge !== undefined && this.#zones[grip.zone].polygon.length < MOST_CORNERS) {
      this.#zones = this.#with(grip.zone, { polygon: this.#split(grip) });
      this.#drag.grip = { zone: grip.zone, corner: grip.edge + 1 };
    }
    this.#drag.polygon = this.#zones[this.#chosen]?.polygon;
    this.#showPicture();
  }

  // The zone's polygon with a new corner in the middle of an edge.
  #split({ zone, edge }) {
    const { polygon } = this.#zones[zone];
    return polygon.toSpliced(edge + 1, 0, shapes.middle(shapes.edges(polygon)[edge]));
  }

  #moved(polygon, { corner }, step) {
    return corner === undefined ? shapes.shifted(polygon, step) : shapes.cornerShifted(polygon, corner, step);
  }

  #move(event) {
    if (!this.#drag || !event.isPrimary) return;
    const { from, grip, polygon } = this.#drag;
    const to = this.#pointAt(event);
    if (grip) {
      const moved = this.#moved(polygon, grip, [to[0] - from[0], to[1] - from[1]]);
      if (shapes.area(moved) >= shapes.LEAST_AREA) this.#zones = this.#with(grip.zone, { polygon: moved });
    } else this.#drag.box = shapes.boxPolygon(shapes.bounds([from, to]));
    this.#showPicture();
  }

  #release(event) {
    if (!this.#drag || !event.isPrimary) return;
    const { grip, before, box } = this.#drag;
    this.#drag = null;
    if (event.type === "pointercancel") this.#zones = before; // a pinch to zoom is no edit
    else if (box) return this.#add(box);
    if (this.#zones === before) this.#show(grip);
    else this.#commit(this.#zones, { before, focus: grip });
  }

  #key(event) {
    const { grip } = event.target;
    if (grip?.zone === undefined) return;
    const { zone, corner, edge } = grip;
    const { polygon } = this.#zones[zone];
    if (event.key in ARROWS && edge === undefined) {
      const step = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? LONG_STEP : STEP));
      this.#chosen = zone;
      this.#reshape(zone, this.#moved(polygon, grip, step), grip);
    } else if (["Enter", " "].includes(event.key)) {
      this.#chosen = zone;
      if (edge === undefined) this.#show(grip);
      else this.#reshape(zone, this.#split(grip), { zone, corner: edge + 1 });
    } else if (["Delete", "Backspace"].includes(event.key) && edge === undefined) {
      if (corner === undefined) this.#remove(zone);
      else if (this.#options.polygons) this.#reshape(zone, polygon.toSpliced(corner, 1), { zone });
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  // Drawing

  #show(focus) {
    const { box, outline, undo, hint, list } = this.#parts;
    const full = this.#zones.length >= this.#options.most;
    box.disabled = full || Boolean(this.#draft);
    outline.disabled = full;
    outline.textContent = this.#draft ? t("Finish the outline") : t("Draw an outline");
    undo.disabled = !this.#past.length && !this.#draft?.length;
    say(hint, this.#advice());
    list.replaceChildren(...this.#zones.map((zone, at) => this.#row(zone, at)));
    this.#showPicture(focus);
  }

  #advice() {
    if (this.#draft) return t("Tap each corner in turn, then the first again.");
    if (this.#chosen < 0) return t("Drag on the picture to draw a box. Tap a zone to change it.");
    return t("Drag the zone or a corner, or move it with the arrow keys. Shift takes longer steps, and Delete removes it.");
  }

  #showPicture(focus) {
    const { svg, handles } = this.#parts;
    const { role } = this.#next();
    const sketch = this.#draft ?? this.#drag?.box;
    svg.replaceChildren(
      ...this.#zones.map((zone, at) => this.#outline(zone, this.#draft ? null : { zone: at })),
      ...(sketch ? [this.#outline({ role, polygon: sketch }, null)] : []),
    );
    const drafted = this.#draft?.map((point, at) =>
      this.#handle(point, role, "corner", t("Corner {corner}", { corner: at + 1 }), { closes: at === 0 }),
    );
    handles.replaceChildren(...(drafted ?? this.#zones.flatMap((zone, at) => this.#handlesOf(zone, at))));
    const wanted = JSON.stringify(focus);
    [...handles.children].find((each) => JSON.stringify(each.grip) === wanted)?.focus({ preventScroll: true });
  }

  #outline({ role, polygon }, grip) {
    const shape = Object.assign(document.createElementNS(SVG, "polygon"), { grip });
    shape.setAttribute("points", polygon.join(" "));
    shape.setAttribute("class", `zone-${role}${grip?.zone === this.#chosen ? " chosen" : ""}`);
    return shape;
  }

  #handlesOf({ role, polygon }, zone) {
    const [x0, y0, x1, y1] = shapes.bounds(polygon);
    const [left, top, right, bottom] = [x0, y0, x1, y1].map((share) => Math.round(100 * share));
    const place = t("Zone {number}, {role}: {left} to {right}% across, {top} to {bottom}% down", {
      number: zone + 1, role: ROLES[role], left, top, right, bottom,
    });
    const badge = this.#handle([(x0 + x1) / 2, (y0 + y1) / 2], role, "badge", place, { zone });
    badge.textContent = zone + 1;
    if (zone !== this.#chosen) return [badge];
    const around = shapes.edges(polygon).flatMap((edge, at) => [
      this.#handle(edge[0], role, "corner", t("Corner {corner}", { corner: at + 1 }), { zone, corner: at }),
      this.#options.polygons &&
        this.#handle(shapes.middle(edge), role, "edge", t("Add a corner after corner {corner}", { corner: at + 1 }), { zone, edge: at }),
    ]);
    return [badge, ...around.filter(Boolean)];
  }

  // A button on the picture. `grip` says what it holds: { zone }, with a `corner` or an `edge`, or { closes }.
  #handle([x, y], role, kind, ariaLabel, grip) {
    const handle = make("button", { type: "button", className: `zones-${kind} zone-${role}`, ariaLabel, grip });
    Object.assign(handle.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    return handle;
  }

  #row(zone, at) {
    const number = at + 1;
    const role = this.#roleChoice(zone.role, t("Role of zone {number}", { number }));
    role.hidden = role.length < 2;
    role.onchange = () => {
      this.#commit(this.#with(at, { role: role.value }));
      this.#parts.list.children[at].querySelector("select").focus();
    };
    const name = make("input", {
      value: zone.name ?? "", maxLength: 80, hidden: !this.#options.names,
      placeholder: t("Name"), ariaLabel: t("Name of zone {number}", { number }),
    });
    name.oninput = () => {
      this.#zones = this.#with(at, { name: name.value });
      this.#options.onChange(this.zones);
    };
    const remove = button(t("Remove"), () => this.#remove(at));
    remove.ariaLabel = t("Remove zone {number}", { number });
    const fixed = make("span", { className: "grow", textContent: `${zone.name} · ${ROLES[zone.role]}` });
    const badge = make("span", { className: `zones-number zone-${zone.role}`, textContent: number });
    return make("li", {}, badge, ...(this.#options.places ? [fixed] : [role, name]), remove);
  }
}
