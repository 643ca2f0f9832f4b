// Every threshold that the phone applies, and the one thing to do about what was measured. This only advises:
// any photo can be sent, and the verdict is the server's.

const MIN_BRIGHT_LEVEL = 64; // of the brightest twentieth: unlit photos reach 51, and usable ones start at 86
const MAX_SOFTNESS = 2; // a sharp photo is near 1, and blurred ones start at 2.1
const MAX_SOFTNESS_RATIO = 1.8; // to a baseline that is soft itself: re-shots reach 1.6, and shaken ones start at 2.4
const MIN_LIKENESS = 0.25; // other places reach 0.19
// Together these still leave some 85% of the baseline in the picture, and a hand can hold them.
const MAX_OFFSET = 0.04;
const MAX_ZOOM = 1.08;
const MAX_TURN_DEGREES = 4;

// "dark", "blurred", or null for a picture that looks usable.
export function faultOf(clarity, baselineClarity) {
  if (clarity.brightLevel < MIN_BRIGHT_LEVEL) return "dark";
  const allowed = Math.max(MAX_SOFTNESS, MAX_SOFTNESS_RATIO * (baselineClarity?.softness ?? 0));
  return clarity.softness > allowed ? "blurred" : null;
}

// The move that is furthest past its tolerance. `last` is favoured a little, so that the hint does not flicker.
export function moveFor({ likeness, right, down, zoom, turnDegrees }, last) {
  if (!(likeness >= MIN_LIKENESS)) return "lost";
  const errors = [
    [right > 0 ? "right" : "left", right / MAX_OFFSET],
    [down > 0 ? "down" : "up", down / MAX_OFFSET],
    [zoom > 1 ? "back" : "closer", Math.log(zoom) / Math.log(MAX_ZOOM)],
    [turnDegrees > 0 ? "clockwise" : "anticlockwise", turnDegrees / MAX_TURN_DEGREES],
    ["aligned", 1],
  ].map(([move, error]) => [move, Math.abs(error) * (move === last ? 1.2 : 1)]);
  return errors.reduce((worst, each) => (each[1] > worst[1] ? each : worst))[0];
}
