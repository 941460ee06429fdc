// Draws a connection's request on the picture: a line through its stops, and a frame round whatever blocks it.

const SVG = "http://www.w3.org/2000/svg";

/** @param {string} name @param {Record<string, string | number>} attributes */
function shape(name, attributes) {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

/** Where a hop is in the picture: its own chip, or else its subnet. @param {Element} figure @param {import("./reach.js").Hop} hop */
function placeOf(figure, { resource, subnet }) {
  const within = (parent, key) => parent?.querySelector(`[data-key="${CSS.escape(key)}"]:is(.chip, .subnet)`);
  const key = [resource.account, resource.region, resource.kind, resource.id].join("/");
  const home = within(figure, subnet ?? "");
  return { chip: within(home, key) ?? within(figure, key), home };
}

/** @param {Element | null} figure @param {import("./reach.js").Connection | undefined} connection */
export function trace(figure, connection) {
  figure?.querySelector(".trace")?.remove();
  if (!figure || !connection) return;
  const origin = figure.getBoundingClientRect();
  const box = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x - origin.x, y: y - origin.y, width, height };
  };
  const places = connection.hops.map((hop) => ({ hop, ...placeOf(figure, hop) }));
  const stops = new Set(places.filter(({ hop }) => hop.way === "request").flatMap(({ chip }) => chip ?? []));
  const points = [...stops].map(box).map(({ x, y, height }) => [x, y + height / 2]);
  // What has no chip or subnet, as a security group, stands at the end that it guards.
  const guarded = (index) => [places[index - 1], places[index + 1], places[index + 2], places[index - 2]].find((it) => it?.chip)?.chip;
  const obstacles = places.flatMap(({ hop, chip, home }, index) => (hop.verdict === "open" ? [] : (chip ?? home ?? guarded(index) ?? [])));

  const picture = shape("svg", { class: `trace ${connection.verdict}`, "aria-hidden": "true" });
  picture.append(shape("polyline", { points: points.join(" ") }));
  for (const obstacle of new Set(obstacles)) picture.append(shape("rect", { ...box(obstacle), rx: 6 }));
  for (const [index, [x, y]] of points.entries()) {
    picture.append(shape("circle", { cx: x, cy: y, r: 8 }), Object.assign(shape("text", { x, y }), { textContent: index + 1 }));
  }
  figure.append(picture);
}
