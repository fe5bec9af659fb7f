// The frames that the browser holds, which of them is shown, and the fetching of others (see __init__.py).
import {read, share, watch} from "../drawing/shared.js";

const AT_ONCE = 2,
    RETRY_MS = 400;

// A source is a function of `(values, signal)`. It promises the frame, or null if that setting has none,
// or "later", or "off" if it makes no frames ahead.
export const fromServer =
    ({token, key}) =>
    async (values, signal) => {
        const headers = {"Frames-Token": token, "Frames-Key": key};
        const reply = await fetch(`frames.json?${new URLSearchParams(values)}`, {headers, signal});
        if (reply.ok) return reply.json();
        return {404: "later", 503: "later", 413: "off"}[reply.status] ?? null;
    };

// `table` is a list of `[values, frame]`.
export function fromTable(table) {
    const frames = new Map(table.map(([values, frame]) => [keyOf(values), frame]));
    return async values => frames.get(keyOf(values)) ?? null;
}

const keyOf = values => JSON.stringify(Object.entries(values).sort());
const pause = ms => new Promise(resolve => setTimeout(resolve, ms));

// Makes these the page's frames, for as long as `root` is on it. `derive(values)` may give a frame
// that the browser can work out alone.
export function openFrames(root, data, source, derive = () => null) {
    const held = read("frames");
    const frames = held?.data.kind === data.kind && held.data.key === data.key ? held : new Frames();
    frames.open(root, data, source, derive);
    share("frames", frames);
}

export const pageFrames = () => (read("frames")?.root.isConnected ? read("frames") : null);

// Calls `draw(frame, frames)` whenever the frame shown changes. One that stands in for another is faded.
export function follow(root, kind, draw, alsoWatched = []) {
    watch(root, ["frames", ...alsoWatched], () => {
        const frames = pageFrames();
        if (frames?.data.kind !== kind) return;
        const {frame, isStandIn} = frames.shown();
        root.classList.toggle("stand-in", isStandIn);
        draw(frame, frames);
    });
}

class Frames {
    // Each entry has `values` and their `frame`, which is null if there is none.
    entries = new Map();
    held = new Map();

    open(root, data, source, derive) {
        Object.assign(this, {root, data, source, derive, isOff: data.isLarge});
        for (const [key, {values}] of this.entries) {
            const moved = Object.keys(values).filter(name => values[name] !== data.values[name]);
            if (moved.length > 1) this.entries.delete(key);
        }
        this.keep(data.values, data.frame);
    }

    keep(values, frame) {
        const entry = {values, frame};
        this.entries.set(keyOf(values), entry);
        return entry;
    }

    // Where the sliders stand now, which may be ahead of the server.
    get values() {
        return Object.fromEntries(Object.entries(this.data.values).map(([name, own]) => [name, read(name) ?? own]));
    }

    // Whether the sliders stand where the server last drew them, and none is in the hand.
    get isAtRest() {
        return !read("held slider") && this.isOwn(this.values);
    }

    isOwn(values) {
        return keyOf(values) === keyOf(this.data.values);
    }

    // Axes stay as they are from frame to frame. They are chosen anew only once the sliders have come to rest
    // on a frame that they no longer suit.
    hold(name, isSuited, choose) {
        const held = this.held.get(name);
        if (!held || (this.isAtRest && !isSuited(held))) this.held.set(name, choose());
        return this.held.get(name);
    }

    find(values) {
        const entry = this.entries.get(keyOf(values)),
            derived = !entry && this.derive(values);
        return derived ? this.keep(values, derived) : entry;
    }

    // The frame of the sliders' values or, until that is ready, the one that is the fewest stops away.
    shown() {
        const wanted = this.values,
            entry = this.find(wanted);
        if (entry?.frame) return {...entry, isStandIn: false};
        const ready = [...this.entries.values()].filter(one => one.frame);
        const gaps = ready.map(({values}) =>
            Object.keys(wanted).reduce((sum, name) => sum + this.stopsBetween(name, values[name], wanted[name]), 0),
        );
        return {...ready[gaps.indexOf(Math.min(...gaps))], isStandIn: true};
    }

    stopsBetween(name, one, other) {
        const [low, high] = [Math.min(one, other), Math.max(one, other)];
        return this.data.stops[name].filter(stop => stop > low && stop <= high).length;
    }

    // The entry for each of these stops of one slider, or undefined where it is not made yet.
    along(name, stops) {
        const {values} = this;
        return stops.map(stop => this.entries.get(keyOf({...values, [name]: stop})));
    }

    // The nearest stop of a slider that is neither made nor among those `asked`.
    nextOf(name, asked) {
        const {values} = this,
            stops = this.data.stops[name] ?? [],
            entries = this.along(name, stops);
        const place = stops.findIndex(stop => stop >= values[name]);
        return [...stops.keys()]
            .filter(one => !entries[one])
            .sort((one, other) => Math.abs(one - place) - Math.abs(other - place))
            .map(one => ({...values, [name]: stops[one]}))
            .find(one => !asked.has(keyOf(one)));
    }

    async fetch(values, signal) {
        if (this.find(values)) return pause(0);
        const reply = await this.source(values, signal).catch(() => "later");
        if (signal.aborted) return;
        this.isBusy = reply === "later";
        if (reply === "off") this.isOff = true;
        else if (this.isBusy) await pause(RETRY_MS);
        else this.keep(values, reply);
    }
}

// Fetches a slider's frames, always the nearest to its thumb first, until the signal aborts or `root` is gone.
export function lookAhead(name, signal, root) {
    const asked = new Set();
    const work = async () => {
        while (!signal.aborted && root.isConnected) {
            const frames = pageFrames(),
                values = frames && !frames.isOff && frames.nextOf(name, asked);
            if (!values) {
                // Another slider, or the page, may yet change which frames are wanted.
                await pause(RETRY_MS);
                continue;
            }
            const before = frames.shown().frame;
            asked.add(keyOf(values));
            await frames.fetch(values, signal);
            asked.delete(keyOf(values));
            share("curves");
            if (frames === pageFrames() && frames.shown().frame !== before) share("frames", frames);
        }
    };
    for (let worker = 0; worker < AT_ONCE; worker++) work();
}
