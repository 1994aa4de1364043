// Zooming and choosing a step both change the address, so that they can be shared.
import { refresh } from "./live.js";

document.addEventListener("chart:ready", ({ target: chart }) => {
  chart.on("plotly_click", ({ points }) => {
    location.href = `../?step=${Math.round(points[0].x)}`;
  });
  chart.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.startsWith("xaxis.range"))) return;
    const [from, to] = chart.layout.xaxis.range.map((step) => Math.max(1, Math.round(step)));
    const url = new URL(location.pathname, location);
    url.searchParams.set("from", from);
    url.searchParams.set("to", to);
    history.replaceState(null, "", url);
    refresh();
  });
});
