// The rows under Euclidean distance and under the frame's metric (see maps.py). Points glide to new places,
// and a player moves the right-hand panel through its stops: Euclidean, some iterations, learned.
import {boundsOf, drawMap, SHAPES} from "../../drawing/point_map.js";
import {read} from "../../drawing/shared.js";
import {clamp, html, svg} from "../../drawing/svg.js";
import {followRange} from "../../drawing/touch.js";
import {follow} from "../store.js";

const GLIDE_MS = 350,
    STOP_MS = 800,
    MANY_RINGS = 200,
    ROOM = 1.12;
const NO_NEIGHBOURS = {rows: [], points: [], hasLabel: []};
const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
const between = (from, to, share) => from.map((value, axis) => value + share * (to[axis] - value));
const coordinates = points => [0, 1].map(axis => points.map(point => point[axis]));

// One path for all rings, as an element each would slow the animation.
function rings(points, radius, x, y) {
    const d = points.map(point => SHAPES.dot(x(point[0]), y(point[1]), radius)).join("");
    return svg("path", {class: "rings", d});
}

export default function ({root, data, send}) {
    root.view ??= new View(root);
    root.view.update(data, send);
}

class View {
    constructor(root) {
        this.panels = [0, 1].map(() => html("div", {class: "panel", tabindex: 0}));
        for (const panel of this.panels) this.listenToKeys(panel);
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
        return this.data.iterations.length + 2 === this.data.stops.length;
    }

    update(data, send) {
        const isNewFit = data.fit !== this.data?.fit;
        Object.assign(this, {data, send, chosen: data.chosen, frame: null});
        if (isNewFit) Object.assign(this, {place: this.last, isPlaying: false, hasAsked: false});
        this.slider.max = this.last;
        for (const card of data.cards) read("deck")?.set(card.row, card);
        follow(this.root, "lsmm", (frame, frames) => this.show(frame, frames), ["deck"]);
    }

    show(frame, frames) {
        // The frames and this drawing's data arrive one after the other.
        if (frames.data.key !== this.data.key || !frame.points) return;
        const {values} = frames.shown(),
            wasOwn = this.isOwn;
        // The neighbours and the iterations are those of the server's own setting.
        this.isOwn = Object.keys(values).every(name => values[name] === this.data.values[name]);
        if (!this.isOwn) Object.assign(this, {place: this.last, isPlaying: false});
        // A slider moves no Euclidean point, and drawing them again would halve a drag's frame rate.
        const isSlid = this.frame && frame !== this.frame;
        const hasLostNeighbours = this.chosen !== null && wasOwn !== this.isOwn;
        this.isLeftDue ||= !isSlid || hasLostNeighbours || frame.headings[0] !== this.frame.headings[0];
        if (frame !== this.frame && !wantsStillness()) {
            const [left, right] = this.panels.map(panel => panel.places);
            this.glide = {start: performance.now(), from: [isSlid ? null : left, right]};
        }
        this.frame = frame;
        this.bounds = [this.data.euclidean, frame.points].map((points, side) => {
            const own = boundsOf(...coordinates(points));
            const holds = held => own.every((edge, place) => (place % 2 ? edge <= held[place] : edge >= held[place]));
            return frames.hold(side, holds, () => own.map(edge => ROOM * edge));
        });
        if (!this.request) this.draw(false);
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
        if (this.data.linked.some(linked => linked.rows.includes(row))) return;
        this.chosen = row === this.chosen ? null : row;
        this.send("chosen", this.chosen);
        this.draw();
    }

    // The arrows go through the points from left to right, or from top to bottom. Escape chooses none.
    listenToKeys(panel) {
        panel.onkeydown = event => {
            const [axis, step] =
                {ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowUp: ["y", -1], ArrowDown: ["y", 1]}[event.key] ?? [];
            if (this.data.isFixed || event.target !== panel || (!axis && event.key !== "Escape")) return;
            event.preventDefault();
            const points = panel.points.slice(0, this.data.rows.length).sort((one, other) => one[axis] - other[axis]);
            const place = points.findIndex(point => point.row === this.chosen);
            this.chosen = axis
                ? points[place < 0 ? points.length >> 1 : clamp(place + step, 0, points.length - 1)].row
                : null;
            this.draw();
        };
        panel.onkeyup = () => this.chosen !== this.data.chosen && this.send("chosen", this.chosen);
    }

    draw(withLeft = true) {
        cancelAnimationFrame(this.request);
        this.request = null;
        if (!this.frame) return;
        const now = performance.now(),
            isAdvancing = this.isPlaying && this.hasEveryStop;
        if (isAdvancing) {
            this.place = Math.min(this.last, this.place + (now - (this.time ?? now)) / STOP_MS);
            this.isPlaying = this.place < this.last;
            this.time = now;
        }
        if (now > this.glide?.start + GLIDE_MS) this.glide = null;
        const place = isAdvancing && wantsStillness() ? Math.floor(this.place) : this.place;
        if (withLeft || this.isLeftDue) this.drawPanel(0, this.last, now);
        this.isLeftDue = Boolean(this.glide?.from[0]);
        this.drawPanel(1, this.hasEveryStop ? place : this.last, now);
        this.drawPlayer(place);
        if (this.glide || isAdvancing) this.request = requestAnimationFrame(() => this.draw(false));
    }

    // Neighbours and the AUROC belong to one metric, so between the two ends there are none to draw.
    panelAt(side, place) {
        const {data, frame} = this,
            layouts = [data.euclidean, ...data.iterations, frame.points];
        if (place > 0 && place < this.last) {
            const stop = Math.floor(place),
                [from, to] = layouts.slice(stop);
            return {points: from.map((point, i) => between(point, to[i], place - stop)), linked: NO_NEIGHBOURS};
        }
        const end = place === 0 ? 0 : side;
        // Until the server answers a click, the stored neighbours are still the previous row's.
        const linked = this.isOwn && this.chosen === data.chosen ? data.linked[end] : NO_NEIGHBOURS;
        return {points: layouts.at(-end), linked, auroc: frame.aurocs[end]};
    }

    drawPanel(side, place, now) {
        const {data} = this,
            {linked, auroc, ...panel} = this.panelAt(side, place),
            element = this.panels[side];
        const rows = [...data.rows, ...linked.rows],
            from = this.glide?.from[side];
        let points = [...panel.points, ...linked.points];
        if (from) {
            const share = Math.sin((Math.PI * (now - this.glide.start)) / (2 * GLIDE_MS));
            points = points.map((point, i) => between(from.get(rows[i]) ?? point, point, share));
        }
        element.places = new Map(rows.map((row, i) => [row, points[i]]));
        const [x, y] = coordinates(points),
            diamond = {shape: "diamond", size: 3.6, opacity: 1},
            ringName = auroc ? `unknown: distance AUROC ${auroc}` : "unknown";
        const size = data.unknown.length > MANY_RINGS ? 2.2 : 3.2;
        const isStill = place === this.last && !linked.rows.length;
        drawMap(element, {
            rows,
            x,
            y,
            groups: [
                ...data.groups.map(group => ({...group, size})),
                {...diamond, colour: "var(--neutral)", name: linked.rows.length ? "neighbour" : null},
                {...diamond, colour: data.labelColour},
                {name: data.unknown.length ? ringName : null, colour: "var(--unknown)", isOpen: true},
            ],
            group: [...data.group, ...linked.hasLabel.map(has => data.groups.length + has)],
            under: (across, up) =>
                rings(
                    data.unknown.map(i => points[i]),
                    size + 1.3,
                    across,
                    up,
                ),
            axes: data.axes[side],
            bounds: isStill ? this.bounds[side] : widened(this.bounds[side], boundsOf(x, y)),
            title: place < this.last ? this.stopName(place) : this.frame.headings[side],
            chosen: this.chosen,
            linked: linked.rows,
            onChoose: data.isFixed ? null : row => this.choose(row),
        });
    }

    stopName(place) {
        const [before, after] = [Math.floor(place), Math.ceil(place)].map(stop => this.data.stops[stop]);
        return before === after ? before : `${before} → ${after}`;
    }

    drawPlayer(place) {
        const isWaiting = !this.hasEveryStop && place < this.last;
        this.slider.value = place;
        this.slider.disabled = this.button.disabled = Boolean(this.data.isFixed) && !this.isOwn;
        this.slider.setAttribute("aria-valuetext", this.stopName(place));
        this.output.textContent = isWaiting ? "Fitting…" : this.data.stops[Math.round(place)];
        this.button.textContent = this.isPlaying ? "Pause" : "Play";
        this.hint.textContent = "Lines lead to its nearest in the full space. Their cards are below.";
        if (this.data.isFixed) {
            this.hint.textContent = `Point at a row to see it.${this.isOwn ? "" : " Play is for the saved setting."}`;
        } else if (this.chosen === null) {
            this.hint.textContent = "Click a point, or use the arrow keys, to see its nearest training rows.";
        } else if (place > 0 && place < this.last) {
            this.hint.textContent = "Its nearest are drawn at the player's two ends.";
        }
    }
}

const widened = (bounds, other) => bounds.map((edge, place) => (place % 2 ? Math.max : Math.min)(edge, other[place]));
