// Finding an asset by a barcode that holds its tag. Unlike relook's own label, a tag can be in use at several sites.

import { ask } from "../api.js";
import { button, make } from "../elements.js";
import { t } from "../words.js";
import { keptList } from "./offline.js";
import { openSheet } from "./sheet.js";

export const MAX_KNOWN_STOPS = 5000; // due or not, for scanning with no signal
const MAX_CODES = 16;
const MAX_TAG_LENGTH = 64;
const LOOK_UP_MS = 3000;

// Text as the server compares it: without case, accents, curly punctuation or runs of spaces.
export function searchForm(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[‐–—]/g, "-");
  return plain.toLowerCase().replace(/\s+/g, " ").trim();
}

async function taggedOnPhone(tags) {
  const [all, round] = await Promise.all([keptList("all-stops"), keptList("round")]);
  const stops = [...(all?.stops ?? []), ...(round?.stops ?? [])];
  const newest = new Map(stops.map((stop) => [stop.subject_id, stop]));
  const assets = [...newest.values()].filter((stop) => tags.includes(searchForm(stop.tag)));
  return { assets, isOffline: true, knowsAll: Boolean(all) && !all.site && all.stops.length < MAX_KNOWN_STOPS };
}

// The `assets` whose tag is one of the codes, from the server or else from what the phone has kept.
// Unless `knowsAll`, another asset may have the same tag.
export async function findTagged(codes, inReach) {
  const couldBeTag = (tag) => tag && tag.length <= MAX_TAG_LENGTH && !/\p{Cc}/u.test(tag);
  const tags = [...new Set(codes.map(searchForm))].filter(couldBeTag);
  if (!tags.length || tags.length > MAX_CODES) return { assets: [] };
  const kept = await taggedOnPhone(tags);
  if (!inReach && kept.assets.length) return kept;
  const query = new URLSearchParams(tags.map((tag) => ["tag", tag]));
  const assets = await ask(`/api/tagged?${query}`, undefined, LOOK_UP_MS).catch(() => null);
  return assets ? { assets, knowsAll: true } : kept;
}

// Resolves to the asset that is meant, or to null. The photographer is asked unless only one can be.
export function chooseTagged({ assets, knowsAll }) {
  if (assets.length === 1 && knowsAll) return assets[0];
  const { body, footer, answer, close } = openSheet([...new Set(assets.map(({ tag }) => tag))].join(", "));
  const choice = (asset) => button([asset.site, asset.name].filter(Boolean).join(" · "), () => close(asset), "large");
  const why = knowsAll ? "" : t("With no signal, this phone cannot tell whether another site has the same tag.");
  const heading = make("h1", {}, assets.length > 1 ? t("Which asset?") : t("Is it this asset?"));
  body.append(heading, why && make("p", { className: "quiet" }, why), ...assets.map(choice));
  footer.append(button(t("Close"), () => close(), "large"));
  return answer;
}
