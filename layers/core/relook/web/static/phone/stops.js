// Which stops and which verdicts the round lists, and in what order. All of it follows from the server's latest answers.

import { isMine, isRunning, stopOf, wantsAnother } from "./queue.js";
import { me } from "./storage.js";

const DAY_MS = 24 * 3600_000;

export const viewKey = (stop) => `${stop.subject_id}/${stop.view_id}`;
export const isInReview = (stop) => stop.next_step?.need === "review";

// Whether a time has come by the server's clock, which the phone's own may differ from.
export function hasCome(moment, stop) {
  const now = stop.as_of ? Date.parse(stop.as_of) + Date.now() - stop.fetchedAt : Date.now();
  return Date.parse(moment) <= now;
}

// The signed-in person's newest shot of each view, oldest first. A shot of no known view stands for itself.
export function newestShots(shots) {
  const newest = new Map();
  for (const shot of shots.filter((each) => isMine(each) && !each.spareOf && !each.job)) {
    const key = stopOf(shot).view_id ? viewKey(stopOf(shot)) : shot.id;
    newest.delete(key);
    newest.set(key, shot);
  }
  return [...newest.values()];
}

// The round's stops. An answer about a shot that came after the round was asked for replaces that view's stop.
function currentStops(round, shots) {
  const stops = new Map(round.stops.map((stop) => [viewKey(stop), stop]));
  const isNewer = (stop) => stop?.fetchedAt > (round.askedAt ?? 0) && (!round.site || stop.site === round.site);
  const newer = shots.map((shot) => shot.check?.stop).filter(isNewer);
  for (const stop of newer.sort((one, other) => one.fetchedAt - other.fetchedAt)) stops.set(viewKey(stop), stop);
  return [...stops.values()];
}

// Whether a shot takes its stop off the list. It does until the server answers, but not into the next round.
function standsIn(shot, stop) {
  if (!shot || shot.refusal) return false;
  if (shot.sentAt && !isRunning(shot)) return isInReview(stop) && !shot.check.settled; // it is among the verdicts
  return Date.now() - shot.takenAt < ((stop.period_days ?? stop.interval_days ?? 1) * DAY_MS) / 2;
}

// The stops in the order of the walk: one's own routes, then what is on no route, then other people's routes.
// A route stays together and in its own order. Otherwise the longest due comes first.
export function inWalkingOrder(stops) {
  const byDue = stops.toSorted((one, other) => Date.parse(one.due_at) - Date.parse(other.due_at));
  const routeIds = [...new Set(byDue.map((stop) => stop.route?.id))];
  const whose = ({ route }) => (route ? (route.owner_id === me.id ? 0 : 2) : 1);
  const turn = ({ route }) => routeIds.indexOf(route?.id);
  const position = ({ route }) => route?.position ?? 0;
  return byDue.sort((one, other) => whose(one) - whose(other) || turn(one) - turn(other) || position(one) - position(other));
}

// The stops to list: those that need another photo, then the rest in the order of the walk, then those in review.
export function listedStops(round, shots) {
  const shotOf = new Map(newestShots(shots).map((shot) => [viewKey(stopOf(shot)), shot]));
  const isListed = (stop) => hasCome(stop.listed_from ?? stop.due_at, stop) && !standsIn(shotOf.get(viewKey(stop)), stop);
  const rank = (stop) => (stop.next_step ? (isInReview(stop) ? 2 : 0) : 1);
  return inWalkingOrder(currentStops(round, shots).filter(isListed)).sort((one, other) => rank(one) - rank(other));
}

// The sent shots, newest first, in two groups. `urgent` has those that need another photo, and then the bad news.
export function verdicts(shots) {
  const sent = newestShots(shots).filter((shot) => shot.sentAt).reverse();
  const isBadNews = (shot) => !wantsAnother(shot) && (shot.check.bad_news || shot.refusal || shot.notes?.length);
  const urgent = [...sent.filter(wantsAnother), ...sent.filter(isBadNews)];
  return { urgent, others: sent.filter((shot) => !urgent.includes(shot)) };
}
