// A table of scores.
import {figure} from "./formats.js";
import {html} from "./svg.js";

export default ({root, data}) => drawTable(root, data);

// `columns` are the metrics, from `table_columns` in frames/__init__.py. A row has a `title` and `scores`, and may
// have a `badge` or be a `baseline`, which is grey. Where the other rows `compete`, the best of a metric is bold.
// A `narrow` table has a line for each metric.
export function drawTable(root, {corner, columns, rows, narrow, compete = true}) {
    const rivals = rows.filter(row => !row.isBaseline);
    const cells = columns.map(({name, title, higherIsBetter}) => {
        const measured = rivals.map(row => row.scores[name]).filter(Number.isFinite);
        // The false-alarm rate has no best value: flagging nothing would have the lowest.
        const isContest = compete && measured.length > 1 && name !== "false_alarm_rate";
        const best = isContest && figure((higherIsBetter ? Math.max : Math.min)(...measured));
        const cell = ({scores, isBaseline}) => {
            const shown = figure(scores[name]);
            return isBaseline ? html("span", {class: "faint"}, shown) : html(shown === best ? "b" : "span", {}, shown);
        };
        return [`${title}\u00a0${higherIsBetter ? "↑" : "↓"}`, ...rows.map(cell)];
    });
    const titles = rows.map(({title, isBaseline, badge}) =>
        html("span", {class: isBaseline ? "faint" : null}, title, badge && [" ", html("small", {}, badge)]),
    );
    const byMetric = [[corner, ...titles], ...cells];
    const [head, ...lines] = narrow ? byMetric : byMetric[0].map((_, place) => byMetric.map(line => line[place]));
    const line = (tag, parts) =>
        html(
            "tr",
            {},
            parts.map(part => html(tag, {}, part)),
        );
    const body = html(
        "tbody",
        {},
        lines.map(parts => line("td", parts)),
    );
    root.replaceChildren(html("div", {class: "scores"}, html("table", {}, html("thead", {}, line("th", head)), body)));
}
