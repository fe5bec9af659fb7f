// A page of document.py: its controls, and the parts for their values, which stand in for the app's server.
import {drawSentence} from "../drawing/sentence.js";
import {read, share, watch} from "../drawing/shared.js";
import {html} from "../drawing/svg.js";
import drawSliders from "../frames/sliders.js";

const scripts = new Map();

export async function loadPages() {
    const letters = atob(JSON.parse(document.getElementById("pages").textContent));
    const bytes = new Uint8Array(letters.length).map((_, place) => letters.charCodeAt(place));
    const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
    const {imports} = JSON.parse(document.querySelector("[type=importmap]").textContent);
    for (const name of Object.keys(imports).filter(name => !name.endsWith("/start.js"))) {
        scripts.set(name, (await import(name)).default);
    }
    const pool = [];
    for (const line of text.split("\n")) pool.push(unpooled(JSON.parse(line), pool));
    return pool.at(-1);
}

function unpooled(value, pool) {
    if (value === null || typeof value !== "object" || typeof value[0] === "number") return value;
    if ("pooled" in value) return pool[value.pooled];
    for (const name of Object.keys(value)) value[name] = unpooled(value[name], pool);
    return value;
}

export const button = (words, onclick, more = {}) => html("button", {class: "action", onclick, ...more}, words);

export class Page {
    // `wanted` has texts by the controls' names. `fixed` are values that no control of this page sets.
    constructor(page, {wanted = {}, fixed = {}, onChange = () => {}} = {}) {
        Object.assign(this, page, {onChange, results: html("div", {class: "results"})});
        this.saved = Object.fromEntries([...this.menus, ...this.sliders].map(({name, value}) => [name, value]));
        this.values = {...this.saved, ...fixed};
        for (const {name, options} of this.menus) {
            this.values[name] = options.find(([value]) => `${value}` === wanted[name])?.[0] ?? this.saved[name];
        }
        for (const {name, stops} of this.sliders.filter(({name}) => Number.isFinite(parseFloat(wanted[name])))) {
            const gaps = stops.map(stop => Math.abs(stop - parseFloat(wanted[name])));
            this.move(name, stops[gaps.indexOf(Math.min(...gaps))]);
        }
        this.panel = html("div", {class: "drawing"});
        this.menuBox = html("div", {class: "menus"});
        this.controls = html(
            "div",
            {class: "controls"},
            this.menuBox,
            this.panel,
            html("p", {class: "faint"}, this.note),
        );
    }

    show(main) {
        main.replaceChildren(html("h1", {}, this.title), this.controls, this.results);
        this.drawMenus();
        this.drawSliders();
        const names = this.sliders.map(({name}) => name);
        watch(this.controls, names, () => {
            const moved = names.find(name => read(name) !== this.values[name]);
            if (moved) this.slide(moved, read(moved));
        });
        this.drawScene();
    }

    // The `free` sliders are worked out in the browser, whatever the others stand at.
    move(name, value) {
        const bound = this.sliders.map(slider => slider.name).filter(other => !this.free?.includes(other));
        if (bound.includes(name) && value !== this.values[name]) {
            for (const other of bound) this.values[other] = this.saved[other];
        }
        this.values[name] = value;
    }

    slide(name, value) {
        this.move(name, value);
        this.drawSliders();
        this.drawScene();
    }

    choose(name, value) {
        this.values[name] = value;
        // The drawings start afresh, as what they hold belongs to the earlier choice.
        this.results.replaceChildren();
        share("brushed", null);
        this.drawScene();
        this.onChange();
    }

    drawMenus() {
        const menus = this.menus.map(({name, title, options, is_stepped: isStepped}) => {
            const choose = place => {
                select.selectedIndex = (place + options.length) % options.length;
                this.choose(name, options[select.selectedIndex][0]);
            };
            const items = options.map(([, words]) => html("option", {}, words));
            const select = html("select", {"aria-label": title, onchange: () => choose(select.selectedIndex)}, items);
            select.selectedIndex = options.findIndex(([value]) => value === this.values[name]);
            const steps = [
                button("Back", () => choose(Math.max(0, select.selectedIndex - 1))),
                button("Next", () => choose(select.selectedIndex + 1), {class: "action primary"}),
            ];
            return [html("label", {"data-setting": name}, title, select), isStepped && html("div", {}, steps)];
        });
        this.menuBox.replaceChildren(...menus.flat().filter(Boolean));
    }

    drawSliders() {
        const sliders = this.sliders.map(slider => ({...slider, value: this.values[slider.name]}));
        const data = {sliders, docks: true, turn: this.panel.panel?.turn};
        // A slider that is let go has told its value, which the next animation frame takes up.
        const send = () => requestAnimationFrame(this.onChange);
        if (sliders.length) drawSliders({root: this.panel, data, send});
    }

    scenesWith(names) {
        return this.scenes.filter(({values}) => names.every(name => values[name] === this.values[name]));
    }

    drawScene() {
        const names = Object.keys(this.scenes[0].values),
            [scene] = this.scenesWith(names);
        if (scene === this.scene && this.results.children.length) return;
        this.scene = scene;
        // The frames of the sliders' other stops, for the curves on their tracks.
        const table = this.scenesWith(names.filter(name => !this.sliders.some(slider => slider.name === name)))
            .map(({parts}) => parts.find(part => part.data?.frame)?.data)
            .map(data => [data?.values, data?.frame]);
        drawParts(this.results, scene.parts, table);
    }
}

// An element stays for as long as its part does, so that a drag on it goes on.
function drawParts(box, parts, table) {
    const layout = parts.map(({key, script}) => `${key} ${script}`).join();
    if (box.layout !== layout || !box.children.length) {
        const element = ({key, parts}) =>
            html("div", {class: `st-key-${key}`}, !parts && html("div", {class: "drawing"}));
        box.replaceChildren(...parts.map(element));
        box.layout = layout;
    }
    for (const [place, part] of parts.entries()) {
        const element = box.children[place],
            root = element.firstChild;
        if (part.parts) drawParts(element, part.parts, table);
        else if ("markup" in part) root.innerHTML = part.markup;
        else if ("markdown" in part) drawSentence(root, part.markdown);
        else scripts.get(part.script)({root, data: part.data.frame ? {table, ...part.data} : part.data, send: share});
    }
}
