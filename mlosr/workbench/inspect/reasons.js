// The chosen row with the parts that raise its score marked on it, and a bar for each of the strongest.
import {cardParts, shadingKey} from "../../drawing/cards.js";
import {watch} from "../../drawing/shared.js";
import {html, linearScale, picture, shortened, svg, text} from "../../drawing/svg.js";

const BAR_PITCH = 21;

export default function ({root, data}) {
    const [content, caption] = cardParts(data.card);
    const shown = data.grid ? withGrid(content, data.grid) : withWords(content, new Map(data.words));
    const chart = html("div", {class: "bars", style: `height: ${(BAR_PITCH * data.bars.length + 22) / 15}rem`});
    const plain = data.card.shaded && withWords(cardParts({...data.card, shaded: null})[0]);
    root.replaceChildren(html("div", {class: "card explained"}, plain, shown, caption, shadingKey([data.card])));
    if (!data.bars.length) return watch(root, [], () => {});
    root.append(chart);
    watch(root, [], () => drawBars(chart, data));
}

// `cells` are places in a grid that covers the picture, each with a strength from 0 to 1.
function withGrid(content, {columns, rows, cells}) {
    const squares = cells.map(([place, strength]) =>
        svg("rect", {
            x: place % columns,
            y: Math.floor(place / columns),
            width: 1,
            height: 1,
            opacity: strength,
        }),
    );
    const marks = svg("svg", {class: "marks", viewBox: `0 0 ${columns} ${rows}`, preserveAspectRatio: "none"}, squares);
    return html("div", {class: "marked"}, content, marks);
}

function withWords(content, strengths) {
    if (!content.matches(".words")) return html("div", {class: "marked"}, content);
    const pieces = content.textContent.split(/([\p{L}\p{M}\p{N}]+)/u).map(piece => {
        const strength = strengths.get(piece.normalize("NFKC").toLowerCase());
        return strength ? html("mark", {style: `--strength: ${60 * strength}%`}, piece) : piece;
    });
    return html("div", {class: "words"}, pieces);
}

function drawBars(root, {bars, axis}) {
    const canvas = picture(root, "The parts that raise the score most");
    const names = bars.map(bar => shortened(bar.name, 24));
    const left = 12 + 7.2 * Math.max(...names.map(name => name.length));
    const x = linearScale([0, bars[0].fall], [left, canvas.width - 60]);
    canvas.show(
        bars.map(({fall}, place) =>
            svg(
                "g",
                {class: "bar", transform: `translate(0 ${BAR_PITCH * place})`},
                text(left - 6, 14, "end", names[place]),
                svg("rect", {x: left, y: 2, width: Math.max(0, x(fall) - left), height: 15, fill: "var(--threshold)"}),
                text(x(fall) + 5, 14, "start", `${+fall.toPrecision(2)}`),
            ),
        ),
        svg("g", {class: "axes"}, text(canvas.width / 2, canvas.height - 5, "middle", axis)),
    );
}
