// Rows as points in the plane, at one scale on both axes. Pointing at one shows its card.
// The map can zoom, and draws thumbnails if the cards have pictures.
import {pointAt} from "./cards.js";
import {watch} from "./shared.js";
import {axes, bold, clamp, legend, line, linearScale, picture, shortened, svg, text} from "./svg.js";
import {drawThumbnails, placeThumbnails, thumbnailAt} from "./thumbnails.js";
import {isTap} from "./touch.js";
import {Zoom} from "./zoom.js";

const REACH = 14,
    SIZE = 3.2;
export const SHAPES = {
    dot: (x, y, r) => `M${x - r},${y}a${r},${r} 0 1,0 ${2 * r},0a${r},${r} 0 1,0 ${-2 * r},0`,
    diamond: (x, y, r) => `M${x},${y - 1.4 * r}l${1.4 * r},${1.4 * r}l${-1.4 * r},${1.4 * r}l${-1.4 * r},${-1.4 * r}z`,
};

// `map` has, for each point, its `x`, `y`, `rows` (its card in the deck) and `group` (a place in `groups`).
// A group has `colour`, and may have `name` (for the legend), `shape`, `isOpen`, `opacity`, `size` and `isFaded`.
// Optional: `title`, `axes` (two titles), `bounds` ([left, right, bottom, top]), `chosen` (a row), `linked`
// (rows joined to it), `names` ({x, y, words, colour}), `under` (a function of the two scales, which gives what
// lies under the points), `onChoose(row)`, `onLasso(rows)` and `onName(place in names)`.
export function drawMap(root, map) {
    root.map = map;
    root.zoom ??= new Zoom(root, () => draw(root));
    // The deck may arrive after the map.
    watch(root.zoom.buttons, ["deck"], () => draw(root));
}

function draw(root) {
    const {map, zoom} = root;
    const canvas = picture(root, map.description ?? map.title);
    const key = legend(
        map.groups.filter(group => group.name),
        {left: 22, right: canvas.width, top: map.title ? 34 : 14},
        (group, x, y) => marks({...group, size: 4.5, opacity: 0.9}, [{x, y}]),
    );
    const box = {left: 22, right: canvas.width - 2, top: key.bottom, bottom: canvas.height - 22};
    const [x, y] = equalScales(map.bounds ?? boundsOf(map.x, map.y), box, zoom);
    const points = map.rows.map((row, place) => ({
        row,
        group: map.group[place],
        x: +x(map.x[place]).toFixed(1),
        y: +y(map.y[place]).toFixed(1),
    }));
    const isInView = ({x, y}) =>
        zoom.times === 1 || (x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
    const shown = points.filter(isInView),
        withRoom = placeThumbnails(shown, box),
        thumbnails = zoom.hidesThumbnails ? [] : withRoom;
    canvas.show(
        map.title && heading(map.title, box),
        key.entries,
        axes(box, {title: map.axes?.[0]}, {title: map.axes?.[1]}),
        svg("svg", {x: box.left, y: box.top, ...viewOf(box)}, map.under?.(x, y)),
        map.groups.map((group, place) =>
            marks(
                group,
                shown.filter(point => point.group === place),
            ),
        ),
        drawThumbnails(root, thumbnails, map.groups),
        svg(
            "svg",
            {x: box.left, y: box.top, ...viewOf(box), overflow: zoom.times === 1 ? "visible" : null},
            selection(points, map.chosen, map.linked ?? []),
        ),
        names(map, x, y, box, isInView),
    );
    root.points = points;
    const chosen = shown.find(point => point.row === map.chosen);
    zoom.place(canvas, box, chosen && [chosen.x, chosen.y], withRoom.length > 0);
    listen(root, canvas, shown, thumbnails);
}

// A long one is set smaller, to fit.
const heading = (words, {left, right}) =>
    svg(
        "g",
        {"font-size": clamp((2.05 * (right - left)) / words.length, 9, 14)},
        text(left, 14, "start", bold(null, words)),
    );

export const boundsOf = (xs, ys) => [xs, ys].flatMap(values => [Math.min(...values), Math.max(...values)]);

function viewOf({left, right, top, bottom}) {
    const [width, height] = [Math.max(0, right - left), Math.max(0, bottom - top)];
    return {width, height, viewBox: `${left} ${top} ${width} ${height}`};
}

function equalScales([left, right, bottom, top], box, zoom) {
    const [width, height] = [box.right - box.left, box.bottom - box.top];
    const unit = 1.06 * Math.max((right - left) / width, (top - bottom) / height) || 1;
    return [
        linearScale(zoom.visible(0, (left + right) / 2, unit * width), [box.left, box.right]),
        linearScale(zoom.visible(1, (bottom + top) / 2, unit * height), [box.bottom, box.top]),
    ];
}

function marks({colour, shape = "dot", isOpen, opacity = 0.8, size = SIZE}, points) {
    const d = points.map(point => SHAPES[shape](point.x, point.y, size)).join("");
    const ink = isOpen ? {fill: "none", stroke: colour, "stroke-width": 1.2} : {fill: colour};
    // Plain opacity would paint each group on a layer of its own, which slows a drag.
    return svg("path", {class: "points", d, "fill-opacity": opacity, "stroke-opacity": opacity, ...ink});
}

function selection(points, chosen, linked) {
    const centre = points.find(point => point.row === chosen);
    const ring = ({x, y}, r, kind) => svg("circle", {class: kind, cx: x, cy: y, r});
    return (
        centre && [
            points
                .filter(point => linked.includes(point.row))
                .map(point => [
                    svg("path", {class: "link", d: line([centre.x, point.x], [centre.y, point.y])}),
                    ring(point, 5.5, "linked"),
                ]),
            ring(centre, 9, "chosen"),
        ]
    );
}

// Each name goes above its point, shifted up or down just enough to avoid the others.
function names({names: wanted = [], onName}, x, y, box, isInView) {
    const taken = [];
    return wanted.map((name, place) => {
        if (!isInView({x: x(name.x), y: y(name.y)})) return null;
        const words = shortened(name.words, 36),
            half = 3.7 * words.length;
        const across = clamp(x(name.x), box.left + half, box.right - half);
        const heights = [-14, 22, -32, 40, -50, 58].map(shift =>
            clamp(y(name.y) + shift, box.top + 14, box.bottom - 5),
        );
        const isClear = up =>
            taken.every(other => Math.abs(other.up - up) > 16 || Math.abs(other.across - across) > other.half + half);
        const up = heights.find(isClear) ?? heights[0];
        taken.push({across, up, half});
        // Otherwise the map would take the click for one on the nearest point.
        const keep = event => event.stopPropagation();
        const click = onName && {
            cursor: "pointer",
            onpointerdown: keep,
            onpointerup: keep,
            onclick: () => onName(place),
        };
        return svg("g", {class: "name", ...click}, text(across, up, "middle", bold(name.colour, words)));
    });
}

// The row under the pointer: that of the topmost solid mark there, or else the nearest.
// Any other mark nearby takes priority over a faded one.
function rowAt([x, y], points, groups) {
    const near = points
        .filter(point => Math.hypot(point.x - x, point.y - y) < REACH)
        .map(point => {
            const {shape, size = SIZE, isOpen, isFaded} = groups[point.group];
            const [across, up] = [Math.abs(point.x - x), Math.abs(point.y - y)],
                gap = Math.hypot(across, up);
            const covers = !isOpen && !isFaded && (shape === "diamond" ? (across + up) / 1.4 : gap) <= size;
            return {row: point.row, layer: covers ? point.group : -1, gap: isFaded ? gap + REACH / 2 : gap};
        });
    return near.sort((one, other) => other.layer - one.layer || one.gap - other.gap)[0]?.row ?? null;
}

function listen(root, canvas, points, thumbnails) {
    const {groups, onChoose, onLasso} = root.map;
    const {element} = canvas,
        nearest = event =>
            thumbnailAt(canvas.at(event), thumbnails)?.point.row ?? rowAt(canvas.at(event), points, groups);
    element.onpointerdown = event => {
        root.pressed = event;
        root.grabbed = root.zoom.times > 1 && !event.shiftKey ? canvas.at(event) : null;
        // A finger that moves is scrolling the page.
        root.trail = onLasso && !root.grabbed && event.pointerType !== "touch" ? [canvas.at(event)] : null;
        element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = event => {
        if (root.grabbed && event.buttons) {
            const [from, to] = [root.grabbed, canvas.at(event)];
            root.grabbed = to;
            pointAt(root, event, null);
            return root.zoom.move(to[0] - from[0], to[1] - from[1]);
        }
        const row = root.trail ? null : nearest(event);
        pointAt(root, event, row);
        element.style.cursor = row !== null && onChoose ? "pointer" : null;
        root.trail?.push(canvas.at(event));
        if (root.trail) lassoOf(element).setAttribute("points", root.trail.join(" "));
    };
    element.onpointerleave = event => pointAt(root, event, null);
    element.onpointerup = event => {
        const [trail, lasso] = [root.trail ?? [], lassoOf(element)];
        const isDrag = trail.some(([x, y]) => Math.hypot(x - trail[0][0], y - trail[0][1]) > REACH / 2);
        const isInside = point => lasso.isPointInFill(new DOMPoint(point.x, point.y));
        if (isDrag) onLasso(points.filter(isInside).map(point => point.row));
        else if (isTap(root.pressed, event) && nearest(event) !== null) onChoose?.(nearest(event));
        root.trail = root.grabbed = null;
        lasso.remove();
    };
}

const lassoOf = element => element.querySelector(".lasso") ?? element.appendChild(svg("polygon", {class: "lasso"}));
