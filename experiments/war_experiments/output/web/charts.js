// Charts made of plain elements, so that their text is as large as the page's on any screen.
import { make, percent } from "./dom.js";

const rowOf = (best, ...cells) => make(best ? "div.row.best" : "div.row", {}, cells);

/** A bar for each { label, share, text, best }, where a share of 1 is the full width. */
export function bars(items) {
  const rows = items.map(({ label, share, text, best }) =>
    rowOf(
      best,
      make("span.label", {}, label),
      make("span.track", {}, make("span.bar", { style: `width: ${100 * share}%` })),
      make("span.value", {}, text),
    ),
  );
  return make("div.chart.named.bars", { style: `--rows: ${rows.length}` }, rows);
}

/**
 * A dot on a bar for each { label, score, low, high, text, best }. A row may lack its interval,
 * or its score too. `scale` lists the scores on the axis, and `margin` shades a band around 50%.
 * The `layout` puts labels beside the bars ("named"), above them ("stacked"), or nowhere ("thin").
 */
export function intervals(rows, { scale = scaleFor(rows), margin = 0, layout = "named" } = {}) {
  const from = scale[0];
  const to = scale[scale.length - 1];
  const at = (score) => (100 * (Math.min(Math.max(score, from), to) - from)) / (to - from);
  const stretch = (kind, low, high) =>
    make(`span.${kind}`, { style: `left: ${at(low)}%; right: ${100 - at(high)}%` });
  // Scores off the scale are left out, since a dot at the edge would show a false score.
  const track = ({ score, low, high }) =>
    make(
      "span.track",
      {},
      margin > 0 && stretch("band", 0.5 - margin, 0.5 + margin),
      from <= 0.5 && to >= 0.5 && stretch("fair", 0.5, 0.5),
      low < to && high > from && stretch("range", low, high),
      score >= from &&
        score <= to &&
        make(low === undefined ? "span.dot.alone" : "span.dot", { style: `left: ${at(score)}%` }),
    );
  const textOf = (row) => row.text ?? (row.score === undefined ? "" : percent(row.score));
  const drawn = rows.map((row) =>
    rowOf(
      row.best,
      layout !== "thin" && make("span.label", {}, row.label),
      track(row),
      layout !== "thin" && make("span.value", {}, textOf(row)),
    ),
  );
  const ticks = scale.map((score) =>
    make("span", { style: `left: ${at(score)}%` }, `${Number((100 * score).toFixed(1))}%`),
  );
  const gap = () => layout === "named" && make("span");
  const axis = [gap(), make("span.track", { "aria-hidden": "true" }, ticks), gap()];
  return make(
    `div.chart.${layout}`,
    { style: `--rows: ${rows.length}` },
    drawn,
    make("div.row.axis", {}, axis),
  );
}

export const scaleAround50 = (reach) => [0.5 - reach, 0.5, 0.5 + reach];

const endsOf = (rows) =>
  rows.flatMap((row) => [row.low, row.score, row.high]).filter((score) => score !== undefined);

/** The smallest of a few round scales around 50% that holds all these rows. */
export function scaleFor(rows, leastReach = 0.01) {
  const farthest = Math.max(...endsOf(rows).map((score) => Math.abs(score - 0.5)));
  const fits = (reach) => reach >= leastReach && 0.95 * reach >= farthest; // No dot is at the edge.
  return scaleAround50([0.01, 0.02, 0.05, 0.1, 0.25].find(fits) ?? 0.5);
}

/** A round scale that just holds these rows, wherever they lie. */
export function tightScaleFor(rows) {
  const low = 100 * Math.min(...endsOf(rows));
  const high = 100 * Math.max(...endsOf(rows));
  const step = [2, 5, 10].find((points) => 3 * points >= high - low) ?? 25;
  const first = Math.floor(low / step);
  const length = Math.ceil(high / step) - first + 1;
  return Array.from({ length }, (_, tick) => ((first + tick) * step) / 100);
}
