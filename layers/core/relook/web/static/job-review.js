import { until } from "./api.js";
import { onAnswer } from "./job-answer.js";

onAnswer((save) => save().then(() => location.reload()));

// After a sign-off, the page goes on to say what became of the finding.
const progress = document.querySelector("[data-busy-job]")?.dataset.busyJob;
if (progress) until(progress, ({ busy }) => !busy).then(() => location.reload());
