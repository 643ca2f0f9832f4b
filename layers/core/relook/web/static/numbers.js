// A number as people type it, with a decimal point or a decimal comma. platform/numbers.py reads it the same way.

import { actions, button, make } from "./elements.js";
import { showError } from "./forms.js";
import { language, t } from "./words.js";

const MAX_NUMBER = 1e12;
// Each way to write a number, with the mark that only groups its digits.
const NOTATIONS = [
  [/^(\d+|\d*[.,]\d+)$/, ""],
  [/^[1-9]\d{0,2}( \d{3})+([.,]\d+)?$/, " "],
  [/^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/, ","],
  [/^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/, "."],
];

// Every number that the text can mean. "1,234" has two meanings, and what is no number has none.
export function meaningsOf(text) {
  const [, sign, digits] = text.replace("\u2212", "-").trim().replace(/\s+/g, " ").match(/^([+-]?)(.*)$/);
  const fitting = NOTATIONS.filter(([pattern]) => pattern.test(digits));
  return fitting.map(([, grouping]) => Number(sign + digits.replaceAll(grouping, "").replace(",", ".")));
}

// A number in the page's language, written so that it has one meaning.
export function written(number) {
  const text = number.toLocaleString(language, { useGrouping: false, maximumSignificantDigits: 15 });
  return meaningsOf(text).length > 1 ? `${text}0` : text;
}

// Asks, under the field, which of two numbers was meant.
function askWhichWasMeant(input, [small, large]) {
  const choice = (text, number) =>
    button(text, () => {
      input.value = written(number);
      input.dispatchEvent(new Event("input", { bubbles: true }));
      input.focus();
    });
  const whole = choice(t("{n}, a whole number", { n: written(large) }), large);
  const choices = actions(whole, choice(t("{n}, with decimals", { n: written(small) }), small));
  const holder = input.closest("label").parentElement;
  holder.querySelector(".meanings")?.remove();
  holder.append(make("div", { className: "meanings" }, choices));
  input.addEventListener("input", () => holder.querySelector(".meanings")?.remove(), { once: true });
}

// The number in a text field, or null if it is blank. If it is unclear, the field says why and this gives undefined.
// `path` leads to the field as that of a server's fault would.
export function numberIn(input, path) {
  if (!input.value.trim()) return null;
  const meanings = meaningsOf(input.value);
  if (meanings.length === 1 && Math.abs(meanings[0]) <= MAX_NUMBER) return meanings[0];
  const isAmbiguous = meanings.length > 1;
  const message = isAmbiguous ? t("Which do you mean by {text}?", { text: input.value.trim() }) : t("Enter a number, such as 3.5 or 3,5.");
  if (isAmbiguous) askWhichWasMeant(input, meanings);
  showError(input.form, { fields: [{ path, message }] });
  return undefined;
}
