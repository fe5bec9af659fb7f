// The rows under Euclidean distance and under the learned metric (see plots.py). Points glide to new places,
// and a player moves the right-hand panel through its stops: Euclidean, some iterations, learned.
import {drawMap} from "../../drawing/point_map.js";
import {read, watch} from "../../drawing/shared.js";
import {html, svg} from "../../drawing/svg.js";
import {followRange} from "../../drawing/touch.js";

const GLIDE_MS = 700,
    STOP_MS = 800,
    RING = 4.6;
const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
const between = (from, to, share) => from.map((value, axis) => value + share * (to[axis] - value));

// One path for all rings, as an element each would slow the animation.
function rings(points, x, y) {
    const arc = across => `a${RING},${RING} 0 1,0 ${across},0`;
    const d = points.map(point => `M${x(point[0]) - RING},${y(point[1])}${arc(2 * RING)}${arc(-2 * RING)}`).join("");
    return svg("path", {class: "rings", d});
}

export default function ({root, data, send}) {
    root.view ??= new View(root);
    root.view.update(data, send);
}

class View {
    constructor(root) {
        this.panels = [0, 1].map(() => html("div", {class: "panel"}));
        this.hint = html("span");
        this.button = html("button", {onclick: () => this.toggle()});
        this.output = html("output");
        this.slider = html("input", {type: "range", min: 0, step: 0.1, "aria-label": "From Euclidean to learned"});
        followRange(this.slider, place => this.moveTo(place, false));
        this.root = root;
        root.classList.add("tall", "glide");
        root.append(
            ...this.panels,
            html("div", {class: "player"}, this.hint, html("div", {}, this.button, this.slider, this.output)),
        );
    }

    get last() {
        return this.data.stops.length - 1;
    }

    // The earlier iterations are fitted only when they are asked for.
    get hasEveryStop() {
        return this.data.panels[1].frames.length === this.data.stops.length;
    }

    update(data, send) {
        const isNewFit = data.fit !== this.data?.fit;
        const ends = JSON.stringify(data.panels.map(panel => panel.frames.at(-1)));
        if (ends !== this.ends && !wantsStillness()) {
            this.glide = {start: performance.now(), from: this.panels.map(panel => panel.places)};
        }
        Object.assign(this, {data, send, ends, chosen: data.chosen});
        if (isNewFit) Object.assign(this, {place: this.last, isPlaying: false, hasAsked: false});
        this.slider.max = this.last;
        watch(this.root, [], () => this.draw());
    }

    toggle() {
        this.moveTo(this.place < this.last ? this.place : 0, !this.isPlaying);
    }

    moveTo(place, isPlaying) {
        Object.assign(this, {place, isPlaying, time: null});
        if (!this.hasEveryStop && !this.hasAsked) this.send("replay", this.data.fit);
        this.hasAsked = true;
        this.draw();
    }

    choose(row) {
        if (this.data.panels.some(panel => panel.linked.includes(row))) return;
        this.chosen = row === this.chosen ? null : row;
        this.send("chosen", this.chosen);
        this.draw();
    }

    draw() {
        const now = performance.now(),
            isAdvancing = this.isPlaying && this.hasEveryStop;
        if (isAdvancing) {
            this.place = Math.min(this.last, this.place + (now - (this.time ?? now)) / STOP_MS);
            this.isPlaying = this.place < this.last;
            this.time = now;
        }
        if (now > this.glide?.start + GLIDE_MS) this.glide = null;
        for (const card of this.data.cards) read("deck")?.set(card.row, card);
        const place = isAdvancing && wantsStillness() ? Math.floor(this.place) : this.place;
        this.drawPanel(0, this.last, now);
        this.drawPanel(1, this.hasEveryStop ? place : this.last, now);
        this.drawPlayer(place);
        cancelAnimationFrame(this.frame);
        if (this.glide || isAdvancing) this.frame = requestAnimationFrame(() => this.draw());
    }

    // Neighbours and the AUROC belong to one metric, so between the two ends there are none to draw.
    panelAt(side, place) {
        const panel = this.data.panels[place === 0 ? 0 : side];
        if (place === 0 || place === this.last) return panel;
        const stop = Math.floor(place),
            [from, to] = panel.frames.slice(stop);
        const rows = panel.rows.filter(row => !panel.linked.includes(row));
        const frames = [rows.map((_, i) => between(from[i], to[i], place - stop))];
        return {...panel, rows, linked: [], auroc: null, frames};
    }

    drawPanel(side, place, now) {
        const {frames, linked, title, unknown, auroc, ...map} = this.panelAt(side, place),
            element = this.panels[side];
        let points = frames.at(-1);
        const from = this.glide?.from[side];
        if (from) {
            const share = (1 - Math.cos((Math.PI * (now - this.glide.start)) / GLIDE_MS)) / 2;
            points = points.map((point, i) => between(from.get(map.rows[i]) ?? point, point, share));
        }
        element.places = new Map(map.rows.map((row, i) => [row, points[i]]));
        const name = auroc ? `unknown: distance AUROC ${auroc}` : "unknown",
            ringed = unknown.map(i => points[i]);
        drawMap(element, {
            ...map,
            groups: [...map.groups, {name: unknown.length ? name : null, colour: "var(--unknown)", isOpen: true}],
            under: (x, y) => rings(ringed, x, y),
            x: points.map(point => point[0]),
            y: points.map(point => point[1]),
            title: place < this.last ? this.stopName(place) : title,
            chosen: this.chosen,
            // Until the server answers a click, the stored neighbours are still the previous row's.
            linked: this.chosen === this.data.chosen ? linked : [],
            onChoose: row => this.choose(row),
        });
    }

    stopName(place) {
        const [before, after] = [Math.floor(place), Math.ceil(place)].map(stop => this.data.stops[stop]);
        return before === after ? before : `${before} → ${after}`;
    }

    drawPlayer(place) {
        const isWaiting = !this.hasEveryStop && place < this.last;
        this.slider.value = place;
        this.slider.setAttribute("aria-valuetext", this.stopName(place));
        this.output.textContent = isWaiting ? "Fitting…" : this.data.stops[Math.round(place)];
        this.button.textContent = this.isPlaying ? "Pause" : "Play";
        this.hint.textContent = "Lines lead to its nearest in the full space. Their cards are below.";
        if (this.chosen === null) {
            this.hint.textContent = "Click a point to see its nearest training rows under each metric.";
        } else if (place > 0 && place < this.last) {
            this.hint.textContent = "Its nearest are drawn at the player's two ends.";
        }
    }
}
