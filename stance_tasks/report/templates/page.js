// Draws the two charts. All other text comes escaped from the template.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");
const HOUR = 3600e3, DAY = 24 * HOUR, STEPS = { hour: HOUR, day: DAY, week: 7 * DAY };
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "star", "hexagon"];
const CONFIG = { responsive: true, displayModeBar: false, showTips: false };
let grain = data.grain;

const color = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
// Plotly reads a few HTML tags, links among them, in any label.
const plain = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
// Times are the study's own. Read as UTC, they are the same in every browser.
const instant = (local) => Date.parse(`${local.length > 10 ? local : `${local}T00:00`}Z`);
const stamp = (time) => new Date(time).toISOString().slice(0, 19);
// A point stands in the middle of its hour or week. A day stands on its tick, so the day's axis is half a day early.
const shift = () => (grain === "day" ? DAY / 2 : 0);
const place = (local) => stamp(instant(local) + STEPS[grain] / 2 - shift());
const baseLayout = () => ({
  paper_bgcolor: color("card"),
  plot_bgcolor: color("card"),
  font: { family: getComputedStyle(document.body).fontFamily, color: color("quiet"), size: 12 },
  hoverlabel: { bgcolor: color("card"), bordercolor: color("rule"), font: { color: color("ink") } },
  showlegend: false,
});

/** A line's points in unbroken runs, so that nothing is drawn across a gap. */
function splitAtGaps(line) {
  const runs = [];
  let previous = -Infinity;
  line.starts.forEach((start, index) => {
    if (instant(start) - previous > 1.5 * STEPS[grain]) runs.push([]);
    previous = instant(start);
    runs.at(-1).push({ x: place(start), y: line.values[index], margin: line.margins[index], of: line.accounts[index] });
  });
  return runs;
}

function lineTraces(line, points) {
  const runs = splitAtGaps(line), paint = color(line.color);
  const along = (read) => runs.flatMap((run) => [...run.map((point) => read(point, run)), null]);
  const edge = (run, sign) => run.map((it) => ({ x: it.x, y: Math.min(1, Math.max(0, it.y + sign * it.margin)) }));
  const outline = runs.flatMap((run) => [...edge(run, 1), ...edge(run, -1).reverse(), { x: null, y: null }]);
  const lone = runs.some((run) => run.length === 1);
  const band = {
    x: outline.map((it) => it.x), y: outline.map((it) => it.y), meta: "band",
    mode: "lines", line: { width: 0 }, fill: "toself", fillcolor: `${paint}2e`, hoverinfo: "skip", showlegend: false,
  };
  return [band, {
    x: along((it) => it.x), y: along((it) => it.y), customdata: along((it) => [it.margin, it.of]),
    name: plain(line.name), meta: "line", mode: lone || points <= 60 ? "lines+markers" : "lines",
    line: { color: paint, width: points > 200 ? 1.3 : 2.2, dash: line.dashed ? "dot" : "solid" },
    marker: { symbol: SYMBOLS[line.color[1]] + (line.dashed ? "-open" : ""), size: points <= 60 ? 7 : 3.5 },
    error_y: { visible: lone, array: along((it, run) => (run.length === 1 ? it.margin : null)), color: `${paint}66`, width: 0 },
    hovertemplate: "%{y:.1%} ± %{customdata[0]:.1%} of %{customdata[1]:,}",
  }];
}

function pollTraces() {
  return data.polls.map((poll) => ({
    x: poll.days.map((day) => stamp(instant(day) + DAY / 2 - shift())), y: poll.values, meta: "poll",
    name: `Polls: ${plain(poll.name)}`, mode: "markers", hovertemplate: "%{y:.1%}",
    marker: { symbol: "x-thin", size: 8, line: { color: color(poll.color), width: 2 } },
  }));
}

function volumeTraces(volume) {
  return [["posts", "quiet"], ["reposts", "neutral"]].map(([kind, paint]) => ({
    type: "bar", x: volume.starts.map(place), y: volume[kind], yaxis: "y2", width: STEPS[grain] * 0.72, meta: "volume",
    name: kind === "posts" ? "Posts" : "Reposts", showlegend: volume[kind].some(Boolean),
    marker: {
      color: color(paint), opacity: kind === "posts" ? 0.85 : 0.5, line: { width: 0 },
      pattern: { shape: volume.starts.map((it) => (grain === "day" && data.partial.includes(it) ? "/" : "")), fillmode: "overlay", fgcolor: color("card"), size: 7 },
    },
    hovertemplate: "%{y:,}",
  }));
}

/** Only the points between two times, in each of a series' columns. A year of hours would be slow to draw. */
function clip(series, from, to) {
  const kept = series.starts.map((start) => instant(start) + STEPS[grain] > from && instant(start) < to);
  const cut = (column) => (Array.isArray(column) ? column.filter((_, index) => kept[index]) : column);
  return Object.fromEntries(Object.entries(series).map(([name, column]) => [name, cut(column)]));
}

function drawSeries() {
  let [from, to] = [instant(form.elements.from.value || data.first), instant(form.elements.to.value || data.last) + DAY];
  const lines = data.series[grain].lines.map((line) => clip(line, from, to));
  const volume = clip(data.series[grain].volume, from, to), inside = volume.starts.map(instant);
  if (grain !== "day" && inside.length) [from, to] = [inside[0], inside.at(-1) + STEPS[grain]];
  const visible = lines
    .flatMap((line) => line.values.flatMap((value, index) => [value - line.margins[index], value + line.margins[index]]))
    .concat(data.polls.flatMap((poll) => poll.values));
  const [low, high] = visible.length ? visible.reduce(([a, b], it) => [Math.min(a, it), Math.max(b, it)], [1, 0]) : [0, 1];
  const events = data.events.map((event) => ({ ...event, at: instant(event.at) }))
    .filter((event) => event.at >= from && event.at < to).map((event) => ({ ...event, x: stamp(event.at - shift()) }));
  const gaps = data.gaps.map((gap) => ({ ...gap, from: instant(gap.first), to: instant(gap.last) + DAY }))
    .filter((gap) => gap.to > from && gap.from < to);
  const chart = document.getElementById("series"), pixels = (span) => (span / (to - from)) * chart.clientWidth;
  const axis = { gridcolor: color("rule"), zeroline: false, fixedrange: true, automargin: true, ticklabelstandoff: 6 };
  const traces = [...lines.flatMap((line) => lineTraces(line, inside.length)), ...pollTraces(), ...volumeTraces(volume)];
  Plotly.react(chart, traces, {
    ...baseLayout(), margin: { l: 40, r: 6, t: 10, b: 30 }, barmode: "stack", hovermode: "x unified", hoversubplots: "axis",
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    showlegend: true, legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal", itemclick: false, itemdoubleclick: false },
    xaxis: {
      type: "date", range: [stamp(from - shift()), stamp(to - shift())], anchor: "y2", showgrid: false, linecolor: color("rule"), automargin: true,
      hoverformat: { hour: "%a %-d %b, %H:00", day: "%a %-d %b %Y", week: "Week %V of %G" }[grain], tickangle: 0,
      tickformatstops: [{ dtickrange: [null, DAY - 1], value: "%H:%M<br>%-d %b" }, { dtickrange: [DAY, 20 * DAY], value: "%-d %b" }],
      ...(grain !== "hour" && to - from <= 14 * DAY && { dtick: DAY * Math.ceil(70 / pixels(DAY)) }),
      spikecolor: color("neutral"), spikethickness: 1,
    },
    yaxis: { ...axis, domain: [0.27, 1], tickformat: ".0%", range: [Math.max(-0.02, low - 0.06), Math.min(1.02, high + 0.06)] },
    yaxis2: { ...axis, domain: [0, 0.19], tickformat: "~s", nticks: 3, rangemode: "tozero" },
    shapes: [
      ...gaps.map((gap) => ({
        type: "rect", x0: stamp(gap.from - shift()), x1: stamp(gap.to - shift()), yref: "paper", y0: 0, y1: 1,
        fillcolor: color("wash"), line: { width: 0 }, layer: "below",
        label: { text: pixels(gap.to - gap.from) > 14 ? gap.state : "", textangle: pixels(gap.to - gap.from) > 100 ? 0 : -90 },
      })),
      ...events.map((event) => ({
        type: "line", x0: event.x, x1: event.x, yref: "paper", y0: 0, y1: 1, line: { color: color("quiet"), width: 1, dash: "dot" },
      })),
    ],
    annotations: events.map((event, index) => ({
      x: event.x, yref: "paper", y: 1, yanchor: "top", yshift: -17 * (index % 3), showarrow: false, text: plain(event.label),
      xanchor: event.at - from > 0.7 * (to - from) ? "right" : "left", font: { color: color("ink") }, bgcolor: color("card"),
    })),
  }, CONFIG);
  for (const button of document.querySelectorAll("[data-grain]")) button.ariaPressed = button.dataset.grain === grain;
  for (const note of document.querySelectorAll("[data-for]")) note.hidden = note.dataset.for !== grain;
}

function drawMap() {
  const hidden = { visible: false, fixedrange: true }, links = data.map.links;
  Plotly.react("map", [
    {
      x: links.flatMap((link) => [link[0], link[2], null]), y: links.flatMap((link) => [link[1], link[3], null]),
      mode: "lines", line: { color: `${color("neutral")}55`, width: 0.6 }, hoverinfo: "skip",
    },
    ...data.map.communities.map((it) => ({
      x: it.x, y: it.y, customdata: it.reposters, mode: "markers",
      marker: { size: it.sizes, color: color(it.color), opacity: 0.9, line: { color: color("card"), width: 1 } },
      hovertemplate: `Community ${it.number}: reposted by %{customdata:,} accounts<extra></extra>`,
    })),
  ], {
    ...baseLayout(), margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis: hidden, yaxis: hidden, hovermode: "closest", dragmode: false,
    annotations: data.map.communities.map((it) => ({
      x: it.x[0], y: it.y[0], text: ` <b>${it.number}</b> `, ax: 30 * Math.cos(1.1 * it.number), ay: -30 * Math.sin(1.1 * it.number),
      arrowhead: 0, arrowwidth: 1, arrowcolor: color("ink"),
      font: { color: color("ink") }, bgcolor: color("card"), bordercolor: color(it.color), borderwidth: 2,
    })),
  }, CONFIG);
}

function draw() {
  drawSeries();
  if (data.map) drawMap();
}

for (const button of document.querySelectorAll("[data-grain]")) {
  button.addEventListener("click", () => {
    grain = button.dataset.grain;
    drawSeries();
  });
}
form.elements.study?.addEventListener("change", (event) => {
  location.search = new URLSearchParams({ study: event.target.value });
});
form.elements.from.addEventListener("change", (event) => (form.elements.to.min = event.target.value));
form.addEventListener("submit", (event) => {
  const note = document.getElementById("zoomed");
  if (!note) return; // served by Airflow, which counts the new range
  event.preventDefault();
  const [from, to] = [form.elements.from.value, form.elements.to.value];
  note.hidden = from === data.first && to === data.last;
  note.querySelector("code").textContent = `--from ${from} --to ${to}`;
  drawSeries();
  document.getElementById("time").scrollIntoView({ block: "nearest" });
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
draw();
