// The result that a seat could expect after each of its decisions, with its mistakes on the line.

import { $, make, reveal } from "./parts.js";

const SVG = "http://www.w3.org/2000/svg";
const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(1);

// `stops` are all of the seat's decisions and then the deal's end. Those not yet weighed have no value.
export function drawCurve(title, stops, current, show) {
  const known = stops.filter((stop) => stop.value !== undefined);
  if (!known.length) return reveal($("curve"));
  const values = known.flatMap(({ verdict, value, possible }) => (verdict === "mistake" ? [value, possible] : value));
  const [low, high] = [Math.min(-0.5, ...values), Math.max(0.5, ...values)];
  const x = (stop) => (100 * (stops.indexOf(stop) + 0.5)) / stops.length;
  const y = (value) => (100 * (high - value)) / (high - low);
  const svg = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  const line = (look, points) => svg.append(shape("polyline", { class: look, points: points.join(" ") }));
  line("zero", [[0, y(0)], [100, y(0)]]);
  line("expected", known.map((stop) => [x(stop), y(stop.value)]));
  const dots = known.map((stop) => {
    if (stop.verdict === "mistake") line("lost", [[x(stop), y(stop.possible)], [x(stop), y(stop.value)]]);
    const dot = make(`span.dot.${stop.verdict ?? "end"}`);
    Object.assign(dot.style, { left: `${x(stop)}%`, top: `${y(stop.value)}%` });
    dot.classList.toggle("current", stop.move === current);
    dot.title = signed(stop.value);
    return dot;
  });
  const plot = make("div.plot", svg, dots);
  plot.onclick = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    const away = (stop) => Math.abs(x(stop) - (100 * (clientX - left)) / width);
    show(known.reduce((near, stop) => (away(stop) < away(near) ? stop : near)).move);
  };
  reveal($("curve"), make("p", title), make("div.scale", make("span", signed(high)), make("span", signed(low))), plot);
}

function shape(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
