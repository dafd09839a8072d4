import {COLORS, area, bars, byDay, chart, column, line} from "../charts.js";
import {account, element, muted, number, percent, sum, table, tiles} from "../elements.js";

const NOT_COUNTED = "Nothing has been counted for this range. The rollup job runs every 10 minutes.";

const daily = (rows, ...traces) => traces.some(trace => trace.y.some(Boolean)) && chart(traces, {xaxis: byDay(rows), barmode: "stack"});

function retention(rows) {
  const labels = rows.map(row => `${row.cohort} (${number(row.sign_ups)})`);
  return chart([{
    type: "heatmap", x: column(rows, "week"), y: labels, z: column(rows, "share"), zmin: 0, zmax: 1, xgap: 3, ygap: 3,
    text: rows.map(row => percent(row.share)), texttemplate: "%{z:.0%}", textfont: {color: "#fff"}, hoverinfo: "text", hoverongaps: false,
    colorscale: [[0, "#222d3a"], [1, "#b96a24"]], showscale: false,
  }], {hovermode: "closest", xaxis: {type: "category", title: {text: "Weeks since"}}, yaxis: {type: "category", autorange: "reversed", showgrid: false}});
}

export default {
  label: "Usage",
  title: "Usage",
  ranges: ["7d", "30d", "90d", "365d"],
  range: "30d",
  seconds: 60,
  cards: [
    {
      span: 12, reports: ["usage"], empty: NOT_COUNTED,
      draw: rows => tiles(
        ["Daily active", number(rows.at(-1).daily_active), `on ${rows.at(-1).day}`],
        ["Weekly active", number(rows.at(-1).weekly_active), "in the 7 days to then"],
        ...[["Sign-ups", "sign_ups"], ["Tweets", "tweets"], ["Favorites", "favorites"], ["Follows", "follows"]]
          .map(([label, field]) => [label, number(sum(rows, field)), "in this range"]),
      ),
    },
    {
      title: "Active users", span: 4, reports: ["usage"],
      draw: rows => daily(rows, area(rows, "day", "daily_active", "Daily", COLORS[0]), line(rows, "day", "weekly_active", "Weekly", COLORS[1])),
    },
    {
      title: "Tweets", span: 4, reports: ["usage"],
      draw: rows => daily(rows,
        bars(rows.map(row => ({...row, own: row.tweets - row.retweets - row.replies})), "day", "own", "Tweets and quotes", COLORS[0]),
        bars(rows, "day", "replies", "Replies", COLORS[1]),
        bars(rows, "day", "retweets", "Retweets", COLORS[2]),
      ),
    },
    {
      title: "Favorites and follows", span: 4, reports: ["usage"],
      draw: rows => daily(rows, line(rows, "day", "favorites", "Favorites", COLORS[6]), line(rows, "day", "follows", "Follows", COLORS[1])),
    },
    {title: "Sign-ups", span: 5, reports: ["usage"], draw: rows => daily(rows, bars(rows, "day", "sign_ups", "Sign-ups", COLORS[2]))},
    {title: "Retention", about: "Active in each week, by week of sign-up", span: 7, reports: ["retention"], draw: retention, empty: "No sign-ups in this range."},
    {
      title: "Top tweets", about: "Public ones. A retweet or a reply counts as two favorites.", span: 7, reports: ["top-tweets"],
      empty: "No public tweet of this range has been favorited, retweeted or answered.",
      draw: rows => table(rows.slice(0, 25),
        ["Tweet", row => element("span", {}, element("bdi", {}, row.text), muted(` @${row.username}, ${row.created_at.slice(0, 10)}`)), "prose"],
        ["Engagement", row => row.engagement, "bar"],
      ),
    },
    {
      title: "Top accounts", span: 5, reports: ["top-accounts"], empty: "No public tweets in this range.",
      draw: rows => table(rows.slice(0, 25),
        ["Account", account, "prose"],
        ["Tweets", row => number(row.tweets), "number"],
        ["Engagement", row => row.engagement, "bar"],
      ),
    },
  ],
};
