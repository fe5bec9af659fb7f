// A file's rows over time, with the cut between labelled and new rows. Days count from 1970.
// The cut is a range input that lies over the bars, so a mouse, a finger and the keys all move it.
import {html, range, sum, svg} from "../../drawing/svg.js";
import {followRange} from "../../drawing/touch.js";

const MOST_BARS = 80;
// Each cut starts a scan, so a run of key presses is sent as one.
const PAUSE_MS = 500;

const dateOf = day => new Date(day * 86400000).toISOString().slice(0, 10);

export default function ({root, data, send}) {
    const {days, counts, earliest} = data;
    const [first, last] = [days[0], days.at(-1)];
    if (!root.firstChild) {
        const input = html("input", {type: "range", "aria-label": "The first day of the new rows"});
        root.append(html("div", {class: "bars"}, svg("svg"), input), html("div", {class: "scale"}));
    }
    const input = Object.assign(root.querySelector("input"), {min: first, max: last});
    const width = Math.ceil((last + 1 - first) / MOST_BARS);
    const totals = range(0, Math.floor((last - first) / width) + 1).fill(0);
    for (const [place, day] of days.entries()) totals[Math.floor((day - first) / width)] += counts[place];
    const tallest = Math.max(...totals);
    const bars = totals.map((n, place) => `M${place * width},1v${-n / tallest}h${0.85 * width}V1z`).join("");

    const show = wanted => {
        const cut = Math.max(wanted, earliest);
        const nLater = sum(counts.filter((_, place) => days[place] >= cut)).toLocaleString("en");
        const words = `${nLater} ${nLater === "1" ? "row" : "rows"} from ${dateOf(cut)} on`;
        const part = (from, to, fill) =>
            svg(
                "svg",
                {
                    x: `${(100 * from) / (last + 1 - first)}%`,
                    width: `${(100 * (to - from)) / (last + 1 - first)}%`,
                    viewBox: `${from} 0 ${to - from} 1`,
                    preserveAspectRatio: "none",
                },
                svg("path", {d: bars, fill}),
            );
        input.value = cut;
        input.setAttribute("aria-valuetext", words);
        root.querySelector("svg").replaceChildren(
            part(0, cut - first, "var(--neutral)"),
            part(cut - first, last + 1 - first, "var(--known)"),
        );
        root.querySelector(".scale").replaceChildren(
            html("span", {}, dateOf(first)),
            html("b", {class: "known"}, words),
            html("span", {}, dateOf(last)),
        );
    };
    const move = day => {
        clearTimeout(root.timer);
        root.isMoving = true;
        show(day);
    };
    const release = () => {
        clearTimeout(root.timer);
        root.timer = setTimeout(
            () => {
                root.isMoving = false;
                send("cut", dateOf(input.valueAsNumber));
            },
            root.isByKeys ? PAUSE_MS : 0,
        );
    };
    followRange(input, move, release);
    root.onkeydown = root.onpointerdown = event => {
        root.isByKeys = event.type === "keydown";
    };
    // A drag that ends where it began fires no change.
    root.onpointerup = () => root.isMoving && release();
    show(root.isMoving ? input.valueAsNumber : data.cut);
}
