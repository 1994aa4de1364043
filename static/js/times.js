// Keeps durations counting, and shows times in the reader's zone.

const SPANS = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];

function tick() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    time.title ||= moment.toLocaleString();
    let text = time.textContent;
    if ("elapsed" in time.dataset) {
      const seconds = Math.abs(Date.now() - moment) / 1000;
      const [size, unit] = SPANS.find(([size]) => seconds >= size) ?? SPANS.at(-1);
      text = `${Math.floor(seconds / size)} ${unit}${time.dataset.elapsed}`;
    } else if ("clock" in time.dataset) {
      const form = time.dataset.clock ? { dateStyle: "medium", timeStyle: "short" } : { timeStyle: "medium" };
      text = moment.toLocaleString([], { ...form, hourCycle: "h23" });
      delete time.dataset.clock;
    }
    if (text !== time.textContent) time.textContent = text;
  }
}

tick();
setInterval(tick, 1000);
document.addEventListener("htmx:afterSettle", tick);
