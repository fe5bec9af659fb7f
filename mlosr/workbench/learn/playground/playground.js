// The Playground. A drag is answered from precomputed outputs; a brush stroke goes to the server for a refit.
import {read, share} from "../../../drawing/shared.js";
import {clamp, html, linearScale, picture, range} from "../../../drawing/svg.js";
import {follow} from "../../../frames/store.js";
import {answers} from "./answers.js";
import {distance, MOVE, toolbar, touched} from "./brush.js";
import {isUnknown} from "./labels.js";
import {outcome, PANEL_HEIGHT, panel} from "./panel.js";
import {plane} from "./plane.js";

const DESCRIPTION = "Rows in the plane. Arrow keys move the test row, and Enter uses the chosen tool there.";
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]};
const [AXIS, GAP, PANEL_WIDTH, NARROW] = [20, 18, 300, 560];
const GRIP_RADIUS = 1.8,
    FINGER_RADIUS = 4,
    KEY_PAUSE_MS = 250;

export default function ({root, data, send}) {
    root.state ??= start(root);
    const {state} = root;
    Object.assign(state, {data, send});
    // The answer to an earlier stroke must not undo a later one.
    if (!state.held && (state.turn ?? data.turn) === data.turn) {
        Object.assign(state, {rows: data.rows, hand: data.testRow, unsaved: {}});
    }
    const show = frame => {
        if (frame !== state.frame) Object.assign(state, {frame, answers: answers({...frame, size: data.size})});
        draw(root, state);
    };
    follow(root, "playground", show, ["learn.tau", "playground"]);
}

function start(root) {
    const state = {tool: MOVE, status: html("p", {class: "spoken", role: "status"})};
    state.tools = toolbar({
        choose: tool => change(state, {tool}),
        clear: () => {
            edit(state, []);
            commit(state);
        },
        reset: () => {
            state.unsaved = {rows: null, testRow: null};
            commit(state);
        },
    });
    root.classList.add("playground");
    root.append(state.tools.element, state.status);
    const {element} = picture(root, DESCRIPTION);
    element.setAttribute("role", "application");
    element.setAttribute("tabindex", 0);
    followPointer(element, state);
    followKeys(element, state);
    return state;
}

function change(state, changes) {
    Object.assign(state, changes);
    share("playground", state);
}

const nearestPlace = hand => hand.map(Math.round);

// Only what was changed is sent, so a drag leaves the link's drawing alone, even one that could not be read.
// It is sent until the server has answered, because a message can replace the one before it.
function commit(state) {
    clearTimeout(state.pause);
    change(state, {held: null, hand: nearestPlace(state.hand), turn: Date.now()});
    state.send("changed", {...state.unsaved, turn: state.turn});
}

function move(state, place) {
    const hand = place.map(coordinate => clamp(coordinate, 0, state.data.size - 1));
    change(state, {hand, brush: null, unsaved: {...state.unsaved, testRow: nearestPlace(hand)}});
}

const edit = (state, rows) => change(state, {rows, unsaved: {...state.unsaved, rows}});

function paint(state, places) {
    edit(
        state,
        places.reduce((rows, place) => touched(rows, state.tool, place, state.data), state.rows),
    );
}

function followPointer(element, state) {
    const isOnPlane = place => place.every(coordinate => coordinate >= -1 && coordinate <= state.data.size);
    const wouldMove = place => state.tool === MOVE || distance(place, state.hand) < GRIP_RADIUS;
    // A finger paints, or holds the test row. Anywhere else it scrolls the page, and only a tap moves the row.
    const takesFinger = place =>
        isOnPlane(place) && (state.tool !== MOVE || distance(place, state.hand) < FINGER_RADIUS);
    element.onclick = event => {
        if (!state.mayScroll || !isOnPlane(state.placeOf(event))) return;
        move(state, state.placeOf(event));
        commit(state);
    };
    element.onpointerdown = event => {
        const place = state.placeOf(event);
        state.mayScroll = event.pointerType === "touch" && !takesFinger(place);
        if (event.button || !event.isPrimary || !isOnPlane(place) || state.mayScroll) return;
        clearTimeout(state.pause);
        element.setPointerCapture(event.pointerId);
        change(state, {held: wouldMove(place) ? "test row" : "brush", brush: place});
        element.onpointermove(event);
    };
    element.onpointermove = event => {
        if (!event.isPrimary) return;
        const place = state.placeOf(event),
            from = state.brush;
        if (state.held === "test row") return move(state, place);
        if (state.held === "brush") {
            // A quick stroke has few events, so the way between two is painted too.
            const steps = Math.floor(distance(from, place)) + 1;
            const along = share => from.map((at, axis) => at + share * (place[axis] - at));
            paint(
                state,
                range(1, steps + 1).map(step => along(step / steps)),
            );
        }
        const hasBrush = state.held === "brush" || (isOnPlane(place) && !wouldMove(place));
        element.style.cursor = hasBrush ? "crosshair" : isOnPlane(place) ? "grab" : "";
        if (hasBrush || from) change(state, {brush: hasBrush ? place : null});
    };
    element.onpointerup = element.onpointercancel = event => {
        if (event.isPrimary && state.held) commit(state);
    };
    element.onpointerleave = () => {
        if (state.held !== "brush") change(state, {brush: null});
    };
    element.addEventListener(
        "touchstart",
        event => {
            if (takesFinger(state.placeOf(event.touches[0]))) event.preventDefault();
        },
        {passive: false},
    );
}

function followKeys(element, state) {
    element.onkeydown = event => {
        if (event.altKey || event.metaKey || (state.held && state.held !== "keys")) return;
        if (event.key in ARROWS) {
            const stride = event.shiftKey ? 5 : 1;
            move(
                state,
                state.hand.map((at, axis) => at + stride * ARROWS[event.key][axis]),
            );
        } else if (event.key === "Enter" && state.tool !== MOVE) {
            paint(state, [state.hand]);
        } else {
            return;
        }
        event.preventDefault();
        state.held = "keys";
        clearTimeout(state.pause);
        state.pause = setTimeout(() => commit(state), KEY_PAUSE_MS);
    };
}

// The plane's and the panel's boxes. The tools go above the panel, or on a phone above the plane.
function arrange(root, tools) {
    const inRem = length => `${length / 15}rem`;
    const {width, height} = picture(root, DESCRIPTION),
        isNarrow = width < NARROW;
    const side = isNarrow ? width - AXIS - 1 : Math.min(height - AXIS - 1, width - AXIS - GAP - PANEL_WIDTH);
    const left = isNarrow ? 0 : AXIS + side + GAP,
        right = Math.min(width, left + 1.3 * PANEL_WIDTH);
    Object.assign(tools.style, {left: inRem(left), width: inRem(right - left)});
    const belowTools = (tools.offsetHeight * width) / root.clientWidth + 6,
        top = isNarrow ? belowTools : 1;
    const panelTop = isNarrow ? top + side + AXIS + 6 : belowTools,
        bottom = panelTop + PANEL_HEIGHT;
    root.closest(".st-key-lesson_picture_playground").style.minHeight = inRem(bottom);
    return [
        {left: AXIS, right: AXIS + side, top, bottom: top + side},
        {left, right, top: panelTop, bottom},
    ];
}

function draw(root, state) {
    if (!root.clientWidth) return;
    const {data, rows, hand, brush, tools} = state;
    tools.show(state.tool, rows.length >= data.maxRows);
    const [box, beside] = arrange(root, tools.element),
        {show, at} = picture(root, DESCRIPTION);
    const x = linearScale([-1, data.size], [box.left, box.right]);
    const y = linearScale([-1, data.size], [box.bottom, box.top]);
    state.placeOf = event => [x.invert(at(event)[0]), y.invert(at(event)[1])];

    const testRow = nearestPlace(hand),
        parts = state.answers.parts(testRow);
    const vote = state.answers.voteAt(read("learn.tau")),
        ballot = vote?.(testRow);
    show(
        plane({box, x, y}, {data: {...data, ellipses: state.frame.ellipses}, rows, hand, brush, parts, vote}),
        panel(beside, {testRow, parts, ballot}),
    );
    const spoken = `Test row at ${testRow.join(", ")}. ${ballot ? outcome(ballot).join("") : ""}`;
    if (state.status.textContent !== spoken) state.status.textContent = spoken;
    if (vote) recount(state.frame.rows, vote);
}

// The flagged rows of each kind, for verdict.js.
function recount(rows, vote) {
    const flagged = rows.filter(row => vote(row).isFlagged),
        unknown = flagged.filter(isUnknown).length;
    share("playground counts", {unknown, known: flagged.length - unknown});
}
