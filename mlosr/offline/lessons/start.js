// Starts the file of the lessons. Its address holds the app's own parameters, after a # or a ?.
import {html} from "../../drawing/svg.js";
import {button, loadPages, Page} from "../page.js";

const HIDE = "learn.hide",
    PLAY_MS = 300;
// A link of the app leaves out these defaults.
const OMITTED = {"learn.lesson": "mixed", "learn.story": "labels"};

const pages = Object.values(await loadPages());
const addressOf = (values, hides) => `#${new URLSearchParams({...values, ...(hides && {[HIDE]: true})})}`;
let written;

function open() {
    const query = new URLSearchParams(location.hash.slice(1) || location.search);
    const wanted = query.size ? {...OMITTED, ...Object.fromEntries(query)} : {};
    const own =
        pages.find(({opening}) => Object.keys(opening).every(name => opening[name] === wanted[name])) ?? pages[0];
    const hides = wanted[HIDE] === "true";
    const address = hidden => {
        const changed = Object.keys(page.saved).filter(name => page.values[name] !== page.saved[name]);
        return addressOf(
            {...own.opening, ...Object.fromEntries(changed.map(name => [name, page.values[name]]))},
            hidden,
        );
    };
    const onChange = () => {
        if (!page.results.isConnected) return;
        if (location.hash !== address(hides)) written = location.hash = address(hides);
        drawActions();
    };
    const page = new Page(own, {wanted, fixed: {[HIDE]: hides}, onChange});
    const actions = page.controls.appendChild(html("div", {class: "menus"}));
    const drawActions = () => actions.replaceChildren(...actionsOf(page, pages[pages.indexOf(own) + 1], hides));
    if (own.step)
        page.controls.prepend(
            html(
                "nav",
                {},
                links(own, one => one.step, hides),
            ),
        );
    if (own.played) page.controls.prepend(playButton(page));
    drawActions();

    const toggle = html("input", {type: "checkbox", onchange: () => location.assign(address(!hides))});
    toggle.checked = hides;
    page.controls.append(html("label", {}, toggle, " Hide the answer"));
    document.querySelector("aside").replaceChildren(...links(own, one => one.entry, hides));
    page.show(document.querySelector("main"));
}

// A link to the first page of each name.
function links(own, nameOf, hides) {
    return [...new Set(pages.map(nameOf))].filter(Boolean).map(name => {
        const href = addressOf(pages.find(one => nameOf(one) === name).opening, hides);
        return html("a", {href, "aria-current": name === nameOf(own) ? "page" : null}, name);
    });
}

// Revealing leaves the switch on, so that the next lesson opens hidden.
function actionsOf(page, following, hides) {
    return [
        page.values[HIDE]
            ? button("Reveal", () => page.choose(HIDE, false), {class: "action primary"})
            : html("p", {class: "to-try"}, html("b", {}, "Try this."), " ", page.toTry),
        hides && !page.values[HIDE] && button("Hide it again", () => page.choose(HIDE, true)),
        following && button(page.next, () => location.assign(addressOf(following.opening, hides))),
    ].filter(Boolean);
}

function playButton(page) {
    const {stops} = page.sliders.find(({name}) => name === page.played);
    let timer = null;
    const show = place => {
        clearTimeout(timer);
        const isPlaying = place < stops.length && element.isConnected;
        timer = isPlaying ? setTimeout(show, PLAY_MS, place + 1) : null;
        element.textContent = isPlaying ? "Stop" : "Play";
        if (isPlaying) page.slide(page.played, stops[place]);
        else page.onChange();
    };
    const element = button("Play", () => show(timer ? stops.length : 0));
    return element;
}

window.onhashchange = () => {
    if (location.hash !== written) open();
    written = null;
};
open();
