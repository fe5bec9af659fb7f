// A row as a card (see cards.py), in a gallery or beside the pointer.
import {read} from "./shared.js";
import {clamp, html, line, svg} from "./svg.js";

export function cardParts(card) {
    const labels = card.labels.flatMap(([name, role], place) => [
        place ? ", " : ": ",
        html("span", {class: role}, name),
    ]);
    return [
        content(card),
        html("div", {class: "caption"}, html("b", {}, card.title), labels),
        card.note && html("div", {class: "note"}, card.note),
    ];
}

// The sentence that goes with cards if any of their photographs is shaded.
export function shadingKey(cards) {
    const key = cards.find(card => card.shading)?.shading;
    return key ? [html("div", {class: "shading-key"}, key)] : [];
}

export const pictureAddress = ({photo, pixels, width}) =>
    photo ? `data:image/jpeg;base64,${photo}` : pixelPicture(pixels, width).toDataURL();

function content({photo, shaded, pixels, width, curve, text}) {
    if (shaded) return shadedPhoto(pictureAddress({photo: shaded}), pictureAddress({photo}));
    if (photo) return html("img", {src: pictureAddress({photo}), alt: ""});
    if (pixels) return pixelPicture(pixels, width);
    if (!curve) return html("div", {class: "words"}, text);
    const path = line(
        curve.map((_, place) => (200 * place) / (curve.length - 1)),
        curve.map(value => 54 - value / 2),
    );
    return svg(
        "svg",
        {viewBox: "0 0 200 70"},
        svg("path", {d: path, fill: "none", stroke: "var(--accent)", "stroke-width": 2}),
    );
}

// Pointing at it lifts the shading.
function shadedPhoto(shaded, plain) {
    const show = address => event => event.target.setAttribute("src", address);
    return html("img", {src: shaded, alt: "", onpointerenter: show(plain), onpointerleave: show(shaded)});
}

function pixelPicture(pixels, width) {
    const canvas = html("canvas", {width, height: pixels.length / width});
    const inked = pixels.flatMap(value => [0, 0, 0, clamp(2.55 * value, 0, 255)]);
    canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(inked), width), 0, 0);
    return canvas;
}

// Shows the card of a row of the page's deck beside the pointer, or hides it if the row is null.
export function pointAt(root, event, row) {
    const tip = root.querySelector(".tip") ?? root.appendChild(html("div", {class: "card tip", role: "tooltip"}));
    const card = read("deck")?.get(row);
    tip.hidden = !card;
    if (!card) return;
    if (tip.card !== card) tip.replaceChildren(html("div", {}, cardParts(card), shadingKey([card])));
    tip.card = card;
    const beside = (place, size, limit) =>
        `${Math.max(0, place + 16 + size < limit ? place + 16 : place - 16 - size)}px`;
    tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
    tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}
