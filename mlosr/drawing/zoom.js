// Zooming a map with its buttons, or with the wheel and Ctrl, which is also what a touchpad's pinch sends.
import {clamp, html} from "./svg.js";

const MOST = 64;

// How many times a map is enlarged, and which place is in its middle, as shares of the whole from its middle.
export class Zoom {
    constructor(root, redraw) {
        Object.assign(this, {root, redraw, times: 1, middle: [0, 0]});
        const button = (sign, title, times) =>
            html("button", {title, "aria-label": title, onclick: () => this.by(times, this.focus)}, sign);
        this.buttons = html(
            "div",
            {class: "zoom"},
            button("+", "Zoom in (or Ctrl and the wheel). Then drag to move, and hold Shift to select", 2),
            button("−", "Zoom out", 1 / 2),
            html(
                "button",
                {title: "Thumbnails", "aria-label": "Thumbnails", onclick: () => this.toggleThumbnails()},
                "▣",
            ),
        );
    }

    // Fits the zoom to the plot's `box`. The buttons zoom in on `focus`, a place in the picture, if there is one.
    place(canvas, box, focus, hasThumbnails) {
        Object.assign(this, {box, focus});
        if (this.buttons.parentNode !== this.root) this.root.append(this.buttons);
        this.buttons.style.top = `${(100 * box.top) / canvas.height}%`;
        const [larger, smaller, thumbnails] = this.buttons.children;
        larger.disabled = this.times === MOST;
        smaller.disabled = this.times === 1;
        thumbnails.hidden = !hasThumbnails;
        thumbnails.setAttribute("aria-pressed", !this.hidesThumbnails);
        canvas.element.classList.toggle("zoomed", this.times > 1);
        canvas.element.onwheel = event => {
            if (!event.ctrlKey && !event.metaKey) return;
            event.preventDefault();
            this.by(2 ** (-clamp(event.deltaY, -50, 50) / 100), canvas.at(event));
        };
    }

    // The part that is in view of an axis (0 across, 1 up), given its middle and its whole length.
    visible(axis, middle, length) {
        return [-0.5, 0.5].map(side => middle + length * (this.middle[axis] + side / this.times));
    }

    // Enlarges the map around a place in the picture, which stays where it is.
    by(factor, around) {
        const {left, right, top, bottom} = this.box,
            times = clamp(this.times * factor, 1, MOST);
        const [x, y] = around ? [around[0] - (left + right) / 2, around[1] - (top + bottom) / 2] : [0, 0];
        const growth = times / this.times - 1;
        this.times = times;
        this.move(-x * growth, -y * growth);
    }

    toggleThumbnails() {
        this.hidesThumbnails = !this.hidesThumbnails;
        this.redraw();
    }

    move(across, down) {
        const {left, right, top, bottom} = this.box,
            limit = (1 - 1 / this.times) / 2;
        const shares = [-across / (right - left), down / (bottom - top)];
        this.middle = this.middle.map((place, axis) => clamp(place + shares[axis] / this.times, -limit, limit));
        this.redraw();
    }
}
