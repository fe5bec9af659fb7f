// The small pictures on a map: of as many rows as have room, so zooming in shows more of them.
import {pictureAddress} from "./cards.js";
import {read} from "./shared.js";
import {svg} from "./svg.js";

const PHOTO = [44, 33],
    PIXEL_HEIGHT = 16,
    STEM = 4,
    GAP = 10;

// Each is {point, x, y, width, height}. They go by the points' order, so a slider changes none.
export function placeThumbnails(points, box) {
    const [deck, placed] = [read("deck"), []];
    for (const point of deck ? points : []) {
        const card = deck.get(point.row);
        if (!card?.photo && !card?.pixels) continue;
        const [width, height] = card.photo
            ? PHOTO
            : [(PIXEL_HEIGHT * card.width ** 2) / card.pixels.length, PIXEL_HEIGHT];
        // It stands on its point, and leaves that in view.
        const [x, y] = [point.x - width / 2, point.y - height - STEM];
        const fits = x >= box.left && x + width <= box.right && y >= box.top;
        const overlaps = other => Math.abs(other.x - x) < width + GAP && Math.abs(other.y - y) < height + 2 * GAP;
        if (fits && !placed.some(overlaps)) placed.push({point, card, x, y, width, height});
    }
    return placed;
}

export function drawThumbnails(root, placed, groups) {
    // An image that is made anew is decoded anew, which would flicker during a drag.
    root.images ??= new WeakMap();
    return placed.map(({point, card, ...frame}) => {
        if (!root.images.has(card)) {
            root.images.set(card, svg("image", {href: pictureAddress(card), preserveAspectRatio: "xMidYMid slice"}));
        }
        const [image, {colour, isFaded}] = [root.images.get(card), groups[point.group]];
        for (const [name, value] of Object.entries(frame)) image.setAttribute(name, value);
        const border = svg("rect", {...frame, fill: "white", stroke: colour, "stroke-width": 3});
        return svg("g", {class: "thumbnail", opacity: isFaded ? 0.3 : null}, border, image);
    });
}

export const thumbnailAt = ([across, down], placed) =>
    placed.find(({x, y, width, height}) => across >= x && across <= x + width && down >= y && down <= y + height);
