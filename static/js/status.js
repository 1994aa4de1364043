// A dead worker sends no word, so this page asks.
import { refresh } from "./live.js";

setInterval(() => refresh((topics) => topics.includes("status")), 5000);
