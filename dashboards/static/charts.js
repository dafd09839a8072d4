import {element} from "./elements.js";

export const COLORS = ["#f0a35e", "#62b0f5", "#5fd0a0", "#c79bf2", "#f2d66b", "#6bd6e0", "#f591c0", "#a9c46c", "#9aa7ff", "#d1a684"];
export const RED = "#ff7b7b";
export const GREY = "#97a5b5";

// Plotly reads some markup in its labels, so users' text must pass through this.
export const plain = text => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const column = (rows, field) => rows.map(row => row[field]);

export function line(rows, x, y, name, color, more = {}) {
  const values = column(rows, y);
  // A value between two gaps has no line to show it.
  const size = values.map((_, at) => (values[at - 1] == null && values[at + 1] == null ? 5 : 0));
  const marker = {size, line: {width: 0}, opacity: 1};
  return {x: column(rows, x), y: values, name, mode: "lines+markers", marker, line: {color, width: 2}, ...more};
}

export const area = (rows, x, y, name, color) => line(rows, x, y, name, color, {fill: "tozeroy", fillcolor: `${color}26`});
export const bars = (rows, x, y, name, color) => ({x: column(rows, x), y: column(rows, y), name, type: "bar", marker: {color}});

// Gives a function that draws into a card's body, keeping the chart that is there so that a refresh does not flicker.
export function chart(traces, {xaxis, yaxis, ...layout} = {}) {
  const axis = {gridcolor: "#2b3643", zeroline: false, automargin: true, fixedrange: true};
  return body => {
    if (!body.querySelector(".chart")) body.replaceChildren(element("div", {className: "chart"}));
    Plotly.react(body.firstChild, traces, {
      height: 240,
      margin: {l: 8, r: 8, t: 8, b: 8},
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: {color: GREY, family: "system-ui, sans-serif", size: 12},
      hovermode: "x unified",
      hoverlabel: {bgcolor: "#11161d", font: {color: "#e7ecf2"}, namelength: -1},
      legend: {orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal"},
      showlegend: traces.length > 1,
      xaxis: {...axis, showgrid: false, ...xaxis},
      yaxis: {...axis, rangemode: "tozero", ...yaxis},
      ...layout,
    }, {displayModeBar: false, responsive: true});
  };
}

// For an axis of dates, on which a single day would otherwise be cut into milliseconds.
export const byDay = rows => ({type: "date", tickformat: "%b %-d", ...(rows.length < 8 && {dtick: 86400000})});
