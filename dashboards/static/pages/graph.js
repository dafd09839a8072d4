import {COLORS, chart, column, plain} from "../charts.js";
import {account, number, percent, sum, table} from "../elements.js";

const NO_COMMUNITIES = "No communities yet. The communities job finds them once people follow each other.";
const SHOWN = 30, LABELLED = 12, LINKS = 80;

function map(all, allLinks) {
  const communities = all.slice(0, SHOWN), byId = new Map(communities.map(one => [one.id, one]));
  const links = allLinks
    .filter(link => link.source !== link.target && byId.has(link.source) && byId.has(link.target))
    .sort((a, b) => b.follows - a.follows)
    .slice(0, LINKS);
  const lines = links.map(link => {
    const ends = [byId.get(link.source), byId.get(link.target)];
    const width = 0.5 + (6 * link.follows) / links[0].follows;
    return {x: column(ends, "x"), y: column(ends, "y"), mode: "lines", hoverinfo: "skip", line: {color: "#97a5b526", width}};
  });
  const bubbles = {
    x: column(communities, "x"), y: column(communities, "y"), mode: "markers+text", cliponaxis: false,
    text: communities.map((one, at) => (at < LABELLED ? plain(one.name.split(", ")[0]) : "")),
    textposition: "top center", textfont: {color: "#e7ecf2", size: 13},
    hovertext: communities.map(one => `${plain(one.name)}<br>${number(one.size)} accounts`), hoverinfo: "text",
    marker: {
      size: communities.map(one => 10 + 54 * Math.sqrt(one.size / communities[0].size)),
      color: communities.map((_, at) => COLORS[at % COLORS.length]), opacity: 0.9, line: {color: "#19212b", width: 2},
    },
  };
  const around = field => {
    const [low, high] = [Math.min, Math.max].map(end => end(...column(communities, field)));
    return {visible: false, range: [low - 0.22 * (high - low || 1), high + 0.22 * (high - low || 1)]};
  };
  return chart([...lines, bubbles], {height: 405, hovermode: "closest", showlegend: false, xaxis: around("x"), yaxis: around("y")});
}

function followers(rows) {
  const x = rows.map(row => (row.fewest === row.most ? number(row.most) : `${number(row.fewest)}–${number(row.most)}`));
  const y = column(rows, "accounts"), steep = Math.max(...y) >= 1000;
  return chart([{type: "bar", x, y, name: "Accounts", marker: {color: COLORS[1]}}], {
    xaxis: {type: "category", title: {text: "Followers"}}, yaxis: steep ? {type: "log", dtick: 1} : {},
  });
}

function acceptance(days) {
  const rows = [...Map.groupBy(days, row => row.reason)]
    .map(([reason, theirs]) => ({reason, served: sum(theirs, "served"), followed: sum(theirs, "followed")}))
    .sort((a, b) => b.served - a.served);
  return chart([{
    type: "bar", orientation: "h", marker: {color: COLORS[2]}, hoverinfo: "skip", textposition: "outside", cliponaxis: false,
    y: rows.map(row => row.reason.replaceAll("_", " ")), x: rows.map(row => row.followed / row.served),
    text: rows.map(row => `${percent(row.followed / row.served)} of ${number(row.served)}`),
  }], {margin: {l: 8, r: 96, t: 8, b: 8}, xaxis: {tickformat: ".0%", showgrid: true, rangemode: "tozero"}, yaxis: {autorange: "reversed", showgrid: false, ticksuffix: " "}});
}

export default {
  label: "Graph",
  title: "The social graph",
  ranges: ["7d", "30d", "90d", "365d"],
  range: "30d",
  seconds: 60,
  cards: [
    {title: "Communities", about: "Sized by members, and joined by follows", span: 7, reports: ["communities", "community-links"], draw: map, empty: NO_COMMUNITIES},
    {
      title: "Most influential", about: "PageRank; 1 is average", span: 5, reports: ["influence"], empty: NO_COMMUNITIES,
      draw: rows => table(rows.slice(0, 25), ["Account", account, "prose"], ["Followers", row => number(row.followers), "number"], ["Influence", row => row.influence, "bar"]),
    },
    {title: "Accounts by followers", span: 6, reports: ["followers"], draw: followers, empty: "The rollup job has not counted any account yet."},
    {title: "Suggestions followed", about: "By the reason given", span: 6, reports: ["acceptance"], draw: acceptance, empty: "No suggestion was served in this range."},
  ],
};
