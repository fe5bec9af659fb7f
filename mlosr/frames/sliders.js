// Sliders whose values are shared while they are dragged, and go to the server when they are let go (see
// sliders.py). One that the page's frames depend on looks ahead, and shows their headline as a curve on its track.
import {read, share, watch} from "../drawing/shared.js";
import {asPercent, html, line, linearScale, svg} from "../drawing/svg.js";
import {followRange} from "../drawing/touch.js";
import {lookAhead, pageFrames} from "./store.js";

export default function ({root, data, send}) {
    const layout = JSON.stringify(data.sliders.map(({name, title}) => [name, title]));
    if (root.panel?.layout !== layout) root.panel = new Panel(root, data, layout);
    root.panel.update(data, send);
}

class Panel {
    // The values that were let go, until the server has drawn them.
    released = {};

    constructor(root, data, layout) {
        Object.assign(this, {root, layout, note: html("p", {class: "note"})});
        this.sliders = data.sliders.map(one => new Slider(one, this));
        const options = data.sliders.map(({title}) => html("option", {}, title));
        this.menu = html("select", {"aria-label": "Slider shown", onchange: () => this.dock()}, options);
        const parts = [this.menu, this.sliders.map(slider => slider.element), this.note];
        root.replaceChildren(html("div", {class: data.docks ? "sliders docks" : "sliders"}, parts));
        this.dock();
    }

    dock() {
        for (const [place, {element}] of this.sliders.entries()) {
            element.classList.toggle("docked", place === this.menu.selectedIndex);
        }
    }

    update(data, send) {
        this.send = send;
        // The server's reply to an earlier drag must not move a slider back.
        if ((this.turn ?? data.turn) === data.turn) this.released = {};
        for (const [place, slider] of this.sliders.entries()) slider.update(data.sliders[place]);
        watch(this.root, ["frames", "curves"], () => this.draw());
    }

    release(name) {
        this.released[name] = read(name);
        this.turn = Date.now();
        this.send("released", {values: {...this.released}, turn: this.turn});
    }

    // One slider looks ahead at a time.
    attend(slider) {
        if (slider === this.attended) return;
        this.looking?.abort();
        Object.assign(this, {attended: slider, looking: new AbortController()});
        if (slider) lookAhead(slider.name, this.looking.signal, this.root);
        share("curves");
    }

    draw() {
        const frames = pageFrames(),
            live = this.sliders.filter(({name}) => frames?.data.stops[name]);
        const curves = live.map(({name, stops}) => frames.along(name, stops).map(entry => entry?.frame?.headline));
        const reach = [...(frames?.data.headlineRange ?? []), ...curves.flat().filter(Number.isFinite)];
        const y = linearScale([Math.min(...reach), Math.max(...reach)], [19, 1]),
            shown = frames?.shown();
        for (const [place, slider] of live.entries()) slider.draw(frames.data.headline && curves[place], y, shown);
        this.note.textContent = live.length ? this.noteOn(frames) : "";
    }

    noteOn(frames) {
        if (frames.isOff) return "Looking ahead is off on data this large. Let go to fit.";
        if (frames.isBusy && this.attended) return "The server is busy, so looking ahead waits. Let go to fit.";
        const {headline, table} = frames.data;
        return headline && (table ? `A curve shows ${headline}.` : `Point at a slider for its curve of ${headline}.`);
    }
}

class Slider {
    constructor({name, title, meaning}, panel) {
        Object.assign(this, {name, panel, output: html("output"), curve: svg("path")});
        this.input = html("input", {type: "range", "aria-label": title, "aria-description": meaning});
        this.track = svg("svg", {viewBox: "0 0 100 20", preserveAspectRatio: "none", "aria-hidden": true}, this.curve);
        const parts = [html("span", {}, title), this.output, this.track, this.input];
        this.element = html("label", {class: "slider", "data-setting": name, title: meaning}, parts);

        const move = value => {
            share("held slider", name);
            this.show(value);
        };
        const letGo = () => {
            share("held slider", null);
            share("frames", read("frames"));
        };
        const release = () => {
            letGo();
            panel.release(name);
        };
        followRange(this.input, place => move(this.step ? place : this.stops[place]), release);
        share(`${name} slider`, {move, release});

        const leave = () => panel.attended === this && panel.attend(null);
        this.element.onpointerenter = this.input.onfocus = () => panel.attend(this);
        this.input.onblur = leave;
        // A finger leaves whenever it lifts, so there the slider goes on until it loses the focus.
        this.element.onpointerleave = event => event.pointerType !== "touch" && leave();
        // A drag that ends where it began fires no change.
        this.element.onpointerup = this.element.onpointercancel = letGo;
    }

    update({value, stops, step, isShare}) {
        if (read("held slider") === this.name || this.name in this.panel.released) return;
        Object.assign(this, {stops, step, isShare});
        const ends = step ? {min: stops[0], max: stops.at(-1), step} : {min: 0, max: stops.length - 1, step: 1};
        Object.assign(this.input, ends);
        this.show(value);
    }

    words(value) {
        if (this.isShare) return asPercent(value);
        return this.step % 1 ? value.toFixed(Math.max(2, `${value}`.length - 2)) : `${value}`;
    }

    placeOf(value) {
        return this.step ? value : this.stops.indexOf(value);
    }

    show(value) {
        this.input.value = this.placeOf(value);
        this.input.setAttribute("aria-valuetext", this.words(value));
        this.output.textContent = this.words(value);
        share(this.name, value);
        share("frames", read("frames"));
    }

    // A stop that is ready has a point on the curve, which is joined to its neighbours'.
    draw(headlines, y, shown) {
        const [wanted, standIn] = [read(this.name), shown.values[this.name]];
        this.element.dataset.showing = standIn === wanted ? "" : `showing ${this.words(standIn)}`;
        this.element.classList.toggle("curved", Boolean(headlines));
        if (!headlines) return;
        this.element.dataset.ready = headlines.map(headline => +(headline !== undefined)).join("");
        const x = linearScale([+this.input.min, +this.input.max], [0, 100]);
        const pieces = headlines.map((headline, place) => {
            if (!Number.isFinite(headline)) return "";
            const ends = [Number.isFinite(headlines[place - 1]) ? place - 1 : place, place];
            return line(
                ends.map(end => x(this.placeOf(this.stops[end])) || 0),
                ends.map(end => y(headlines[end])),
            );
        });
        // A lone point is no curve, and looks like a speck of dirt.
        this.curve.setAttribute("d", pieces.filter(Boolean).length > 1 ? pieces.join("") : "");
    }
}
