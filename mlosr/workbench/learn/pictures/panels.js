// What the lessons' pictures share: panels side by side, and bar charts.
import {watch} from "../../../drawing/shared.js";
import {axes, bold, legend, linearScale, picture, range, svg, text} from "../../../drawing/svg.js";
import {follow} from "../../../frames/store.js";

// A script that fills its root with `draw(canvas, data)`, anew when its size or a `watched` value changes.
export const drawing =
    (draw, watched = []) =>
    ({root, data}) =>
        watch(root, watched, () => {
            const canvas = picture(root, data.description);
            canvas.show(draw(canvas, data));
        });

// Such a script for the `picture` of the frame shown. `draw` also gets the frames, to hold its axes still.
export const framed =
    draw =>
    ({root, data}) =>
        follow(root, data.kind, (frame, frames) => {
            const canvas = picture(root, frame.caption.replace(/:\w+\[(.*?)\]/g, "$1"));
            canvas.show(draw(canvas, frame.picture, frames));
        });

export const whole = ({width, height}) => ({left: 0, right: width, top: 0, bottom: height});
export const middle = box => (box.left + box.right) / 2;
export const heading = (box, words) => text(middle(box), box.top - 9, "middle", bold(null, words));
export const withheld = box =>
    svg(
        "g",
        {class: "withheld", "font-size": 48, fill: "var(--neutral)"},
        text(middle(box), (box.top + box.bottom) / 2 + 16, "middle", "?"),
    );

// The plot inside an area, with room for its axes and a heading.
export const plotIn = ({left, right, top, bottom}, above = 26) => ({
    left: left + 56,
    right: right - 8,
    top: top + above,
    bottom: bottom - 40,
});

// Equal areas side by side or, on a phone, one above another.
export function divide(area, count) {
    const [from, to] = area.right - area.left < 520 ? ["top", "bottom"] : ["left", "right"];
    const edge = linearScale([0, count], [area[from], area[to]]);
    return range(0, count).map(place => ({...area, [from]: edge(place), [to]: edge(place + 1)}));
}

const symbolOf = (entry, x, y) =>
    entry.symbol?.(x, y) ?? svg("rect", {x: x - 6, y: y - 6, width: 12, height: 12, fill: entry.colour});
export const key = (entries, {left, right, top}) => legend(entries, {left: left + 4, right, top: top + 14}, symbolOf);

// An axis with a place for each of `names`. Where they would collide, they are set smaller.
function namedAxes(box, names, title, y) {
    const x = linearScale([-0.5, names.length - 0.5], [box.left, box.right]),
        step = x(1) - x(0);
    const size = Math.min(13, (2.1 * step) / Math.max(...names.map(name => name.length)));
    const ticks = svg(
        "g",
        {"font-size": size, opacity: 0.8},
        names.map((name, place) => text(x(place), box.bottom + 16, "middle", name)),
    );
    return {x, step, frame: [axes(box, {title, scale: x, ticks: []}, y), ticks]};
}

// Bars over `names`. A series has `values` (null if withheld), a `colour` or `colours`, and maybe `figures`.
export function bars(box, {names, series, xTitle, yTitle, limits, format}) {
    const y = linearScale(limits, [box.bottom, box.top]);
    const {x, step, frame} = namedAxes(box, names, xTitle, {title: yTitle, scale: y, format});
    const width = (0.76 * step) / series.length;
    return [
        frame,
        series.map((one, order) =>
            one.values.map((value, place) => {
                const left = x(place) - 0.38 * step + order * width;
                const [top, bottom] = [y(value), y(0)].sort((a, b) => a - b);
                if (value === null) return withheld({...box, left, right: left + width});
                const fill = one.colours?.[place] ?? one.colour;
                return [
                    svg("rect", {class: "bar", x: left, y: top, width, height: bottom - top, fill}),
                    one.figures?.[place] && figure(left + width / 2, top - 6, one.figures[place]),
                ];
            }),
        ),
    ];
}

const figure = (x, y, words) => svg("g", {class: "name", "font-size": 17}, text(x, y, "middle", bold(null, words)));
