import {COLORS, GREY, chart, column, line, plain} from "../charts.js";
import {muted, number, table, time} from "../elements.js";

const NO_TRENDS = "No trends in this range. The trends job runs every 5 minutes.";

// What was merely popular counts only if nothing trended.
const notable = rows => (rows.some(row => row.kind === "trending") ? rows.filter(row => row.kind === "trending") : rows);

// Each term at its height, strongest first.
function peaks(rows) {
  const byTerm = Map.groupBy(notable(rows), row => row.key).values();
  return [...byTerm].map(runs => runs.toSorted((a, b) => b.score - a.score)[0]).sort((a, b) => b.score - a.score);
}

function latest(rows) {
  const now = rows.filter(row => row.as_of === rows.at(-1).as_of).slice(0, 10);
  const bar = (field, name, color) => ({
    type: "bar", orientation: "h", y: now.map(row => plain(row.name)), x: column(now, field), name, marker: {color},
    text: now.map(row => number(row[field])), textposition: "outside", cliponaxis: false, hoverinfo: "skip",
  });
  const heading = `${now[0].kind === "trending" ? "Trending" : "Nothing trends; most used"} at ${time(now[0].as_of).slice(0, 16)}`;
  return chart([bar("authors", "Authors in the hour", COLORS[0]), bar("expected_authors", "Expected", GREY)], {
    height: 380, bargap: now.length < 5 ? 0.55 : 0.25, margin: {l: 8, r: 36, t: 8, b: 8},
    xaxis: {showgrid: true, title: {text: heading}}, yaxis: {type: "category", autorange: "reversed", showgrid: false, ticksuffix: " "},
  });
}

function overTime(rows) {
  const times = [...new Set(column(rows, "as_of"))], shown = notable(rows);
  const traces = peaks(rows).slice(0, 8).flatMap(({key, name}, at) => {
    const points = times.map(as_of => shown.find(row => row.key === key && row.as_of === as_of) ?? {as_of});
    const shared = {legendgroup: String(at)};
    return [
      line(points, "as_of", "authors", plain(name), COLORS[at], {...shared, marker: {size: 6}}),
      line(points, "as_of", "expected_authors", "expected", COLORS[at], {...shared, showlegend: false, line: {color: COLORS[at], width: 1.5, dash: "dot"}}),
    ];
  });
  return chart(traces, {height: 380, hovermode: "closest", showlegend: true, xaxis: {type: "date", ...(times.length < 2 && {tickvals: times, tickformat: "%b %-d %H:%M"})}});
}

export default {
  label: "Trends",
  title: "Trends",
  ranges: ["6h", "24h", "7d", "30d"],
  range: "24h",
  seconds: 30,
  cards: [
    {title: "Latest", about: "Against the week before", span: 5, reports: ["trends"], draw: latest, empty: NO_TRENDS},
    {title: "Over time", about: "Authors in the hour; dotted, the baseline", span: 7, reports: ["trends"], draw: overTime, empty: NO_TRENDS},
    {
      title: "At their height", span: 12, reports: ["trends"], empty: NO_TRENDS,
      draw: rows => table(peaks(rows).slice(0, 50),
        ["Trend", row => row.name],
        ["When", row => muted(time(row.as_of).slice(0, 16))],
        ["Authors", row => row.authors, "bar"],
        ["Expected", row => number(row.expected_authors), "number"],
        ["Score", row => number(row.score), "number"],
        ["Said with it", row => muted(row.related), "prose"],
      ),
    },
  ],
};
