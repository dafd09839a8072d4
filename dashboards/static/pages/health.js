import {COLORS, GREY, RED, area, chart, line} from "../charts.js";
import {ms, muted, number, percent, sum, table, tiles, time, verdict} from "../elements.js";

const BUDGET_MS = 500;
const LATE_SECONDS = 5;
const NO_REQUESTS = "No requests in this range.";

const STORES = {neo4j: "Neo4j", valkey: "Valkey", search: "Search"};
const PROCESSES = {api: "API processes", worker: "Workers", stream: "Gateways"};

const latency = value => verdict(value <= BUDGET_MS, ms(value));
const alarming = count => (count ? verdict(false, number(count)) : muted("0"));

function summary(routes, load) {
  const requests = sum(routes, "requests"), errors = sum(routes, "errors");
  const home = routes.find(row => row.route === "GET /v1/timelines/home");
  const recent = load.slice(-3, -1);
  return tiles(
    ["Requests", number(requests), "in this range"],
    ["Requests a second", number(recent.length ? sum(recent, "requests_per_second") / recent.length : 0), "at the end of the range"],
    ["Errors", verdict(!errors, number(errors)), `${percent(requests ? errors / requests : 0)} answered 5xx`],
    ["Home timeline p99", home ? latency(home.p99_ms) : "–", `budget ${BUDGET_MS} ms`],
    ["Over the budget", verdict(!sum(routes, "over_budget"), number(sum(routes, "over_budget"))), "requests of any route"],
  );
}

export const jobColumns = [
  ["Job", row => row.job],
  ["Last run", row => (row.state === "idle" ? time(row.last_run) : verdict(true, row.state))],
  ["Took", row => (row.seconds == null ? "–" : `${number(row.seconds)} s`), "number"],
  ["Outcome", row => (row.error ? verdict(false, row.error) : muted(row.result ?? row.summary)), "prose"],
];

export default {
  label: "Health",
  title: "Load and health",
  ranges: ["15m", "1h", "24h", "7d", "30d"],
  range: "1h",
  seconds: 5,
  cards: [
    {span: 12, reports: ["load", "routes"], draw: (load, routes) => summary(routes, load)},
    {
      title: "Requests a second", span: 4, reports: ["load"], empty: NO_REQUESTS,
      draw: rows => sum(rows, "requests") && chart([
        area(rows, "time", "requests_per_second", "All", COLORS[0]),
        line(rows, "time", "refused_per_second", "4xx", COLORS[1]),
        line(rows, "time", "errors_per_second", "5xx", RED),
      ]),
    },
    {
      title: "Latency", about: "ms, against the budget", span: 4, reports: ["load"], empty: NO_REQUESTS,
      draw: rows => sum(rows, "requests") && chart([
        line(rows, "time", "p50_ms", "p50", COLORS[2]),
        line(rows, "time", "p99_ms", "p99", COLORS[1]),
        line(rows, "time", "home_p99_ms", "Home p99", COLORS[0]),
        {x: [rows[0].time, rows.at(-1).time], y: [BUDGET_MS, BUDGET_MS], name: "Budget", mode: "lines", hoverinfo: "skip", line: {color: GREY, width: 1, dash: "dash"}},
      ], {yaxis: {type: "log", dtick: 1}}),
    },
    {
      title: "Cache hits", span: 4, reports: ["load"], empty: NO_REQUESTS,
      draw: rows => rows.some(row => row.object_hit_rate != null) && chart([
        line(rows, "time", "timeline_hit_rate", "Home timelines", COLORS[0], {connectgaps: true}),
        line(rows, "time", "object_hit_rate", "Tweets and accounts", COLORS[1], {connectgaps: true}),
      ], {yaxis: {tickformat: ".0%", range: [0, 1.05]}}),
    },
    {
      title: "Routes", span: 8, reports: ["routes"], empty: NO_REQUESTS,
      draw: rows => table(rows,
        ["Route", row => row.route],
        ["Requests", row => row.requests, "bar"],
        ["4xx", row => muted(number(row.refused)), "number"],
        ["5xx", row => alarming(row.errors), "number"],
        ["p50", row => ms(row.p50_ms), "number"],
        ["p95", row => ms(row.p95_ms), "number"],
        ["p99", row => latency(row.p99_ms), "number"],
      ),
    },
    {
      title: "Outbox", about: "now", span: 4, reports: ["outbox"],
      draw: rows => table(rows,
        ["Consumer", row => row.consumer],
        ["Depth", row => number(row.depth), "number"],
        ["Lag", row => verdict(row.lag_seconds < LATE_SECONDS, `${number(row.lag_seconds)} s`), "number"],
        ["Parked", row => alarming(row.parked), "number"],
      ),
    },
    {title: "Jobs", about: "now", span: 8, reports: ["jobs"], draw: rows => table(rows, ...jobColumns)},
    {
      title: "Stores", span: 2, reports: ["stores"],
      draw: rows => table(rows, ["Store", row => STORES[row.store]], ["State", row => verdict(row.up, row.up ? "● up" : "■ down"), "number"]),
    },
    {
      title: "Processes", span: 2, reports: ["processes"],
      draw: rows => table(
        [...rows.map(row => [PROCESSES[row.kind], verdict(row.running, number(row.running))]), ["Open streams", number(sum(rows, "open_streams"))]],
        ["Kind", row => row[0]],
        ["Now", row => row[1], "number"],
      ),
    },
  ],
};
