// Elements, scales and axes. Text is only ever added as text, so nothing from a file is read as markup.
const SVG = "http://www.w3.org/2000/svg";

export const svg = (tag, ...rest) => filled(document.createElementNS(SVG, tag), ...rest);
export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);

function filled(element, attributes = {}, ...children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith("on")) element[name] = value;
        else if (value != null) element.setAttribute(name, value);
    }
    element.append(...present(children));
    return element;
}

const present = children => children.flat(Infinity).filter(child => child || child === 0);

export const text = (x, y, anchor, ...words) => svg("text", {x, y, "text-anchor": anchor}, words);
export const bold = (colour, words) => svg("tspan", {fill: colour, "font-weight": 600}, words);
export const shortened = (words, limit) => (words.length > limit ? `${words.slice(0, limit - 1)}…` : words);
export const sum = numbers => numbers.reduce((total, number) => total + number, 0);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export function unpack(packed) {
    const letters = atob(packed),
        bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
    return new Float64Array(bytes.buffer);
}

// The one picture of a root, which fills it. It is measured in pixels at a font size of 15, and grows with the font.
export function picture(root, description) {
    const element = root.querySelector(":scope > svg") ?? root.appendChild(svg("svg", {class: "chart", role: "img"}));
    const zoom = parseFloat(getComputedStyle(document.documentElement).fontSize) / 15;
    const [width, height] = [root.clientWidth / zoom, root.clientHeight / zoom];
    element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    element.setAttribute("aria-label", description);
    return {
        element,
        width,
        height,
        show: (...children) => element.replaceChildren(...present(children)),
        at(event) {
            const corner = element.getBoundingClientRect();
            return [(event.clientX - corner.left) / zoom, (event.clientY - corner.top) / zoom];
        },
    };
}

export function linearScale([low, high], [from, to]) {
    const scale = value => from + ((to - from) * (value - low)) / (high - low);
    scale.invert = place => low + ((high - low) * (place - from)) / (to - from);
    scale.ticks = (room = 70) => {
        const rough = ((high - low) * room) / Math.max(room, Math.abs(to - from));
        const step = [1, 2, 5, 10].map(digit => digit * 10 ** Math.floor(Math.log10(rough))).find(one => one >= rough);
        return range(Math.ceil(low / step), Math.floor(high / step) + 1).map(n => +(n * step).toPrecision(12));
    };
    return scale;
}

export function logScale([low, high], [from, to]) {
    const powers = linearScale([Math.log10(low), Math.log10(high)], [from, to]);
    const scale = value => powers(Math.log10(value));
    scale.invert = place => 10 ** powers.invert(place);
    scale.ticks = (room = 70) => {
        const most = Math.max(2, Math.abs(to - from) / room);
        const decades = range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
        const choices = [[1, 1.5, 2, 3, 4, 5, 6, 8], [1, 2, 5], [1, 3], [1]].map(digits =>
            decades
                .flatMap(power => digits.map(digit => +`${digit}e${power}`))
                .filter(tick => tick >= low && tick <= high),
        );
        const ticks = choices.find(one => one.length <= most) ?? choices.at(-1);
        return ticks.filter((_, place) => place % Math.ceil(ticks.length / most) === 0);
    };
    return scale;
}

export const range = (from, to) => Array.from({length: Math.max(0, to - from)}, (_, step) => from + step);
export const asPercent = share => `${+(100 * share).toPrecision(4)}%`;

// The frame of the plot in `box`. An axis has a `title`, and with a `scale` also ticks, which `format` writes.
export function axes({left, right, top, bottom}, x, y) {
    const ticks = (axis, room) =>
        (axis.ticks ?? axis.scale?.ticks(room) ?? []).map(tick => [axis.scale(tick), (axis.format ?? String)(tick)]);
    const [middle, beside] = [(top + bottom) / 2, left - (y.scale ? 42 : 7)];
    return svg(
        "g",
        {class: "axes"},
        svg("rect", {
            class: "plot",
            x: left,
            y: top,
            width: Math.max(0, right - left),
            height: Math.max(0, bottom - top),
        }),
        ticks(x, 60).map(([place, words]) => text(place, bottom + 16, "middle", words)),
        ticks(y, 40).map(([place, words]) => [
            svg("line", {class: "grid", x1: left, x2: right, y1: place, y2: place}),
            text(left - 5, place + 4, "end", words),
        ]),
        x.title && text((left + right) / 2, bottom + (x.scale ? 35 : 17), "middle", x.title),
        y.title && svg("g", {transform: `rotate(-90 ${beside} ${middle})`}, text(beside, middle, "middle", y.title)),
    );
}

export const line = (xs, ys) => `M${Array.from(xs, (x, place) => `${x.toFixed(1)},${ys[place].toFixed(1)}`).join("L")}`;

// The names of `entries` in lines, each after the `symbol(entry, x, y)`. Also gives where the last line ends.
export function legend(entries, {left, right, top}, symbol) {
    let [x, y] = [left, top];
    const drawn = entries.map(entry => {
        const words = shortened(entry.name, 28),
            room = 30 + 6.6 * words.length;
        if (x > left && x + room > right) [x, y] = [left, y + 18];
        const parts = [symbol(entry, x + 7, y - 5), text(x + 18, y, "start", words)];
        x += room;
        return svg("g", {class: "legend"}, parts);
    });
    return {entries: drawn, bottom: drawn.length ? y + 8 : top - 12};
}
