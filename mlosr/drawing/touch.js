// Tells a finger that drags or taps from one that scrolls the page, which the browser says only later.
const SLACK = 10;

const travel = (pressed, now) => [now.clientX - pressed.clientX, now.clientY - pressed.clientY].map(Math.abs);

export const isTap = (pressed, now) => Boolean(pressed) && Math.hypot(...travel(pressed, now)) < SLACK;

// A mouse always drags, and a finger if it starts sideways. `drag` has the event at which it was `pressed`.
export function isDragging(drag, event) {
    if (event.pointerType !== "touch") return true;
    const [across, down] = travel(drag.pressed, event);
    if (!isTap(drag.pressed, event)) drag.isSideways ??= across > down;
    return drag.isSideways;
}

// Calls `move(value)` and `release()` for a range input, which by itself jumps to any finger that lands on it.
export function followRange(input, move, release) {
    const isHeldBack = () => input.touch && !input.touch.isSideways;
    input.onpointerdown = event => {
        input.touch = event.pointerType === "touch" ? {pressed: event, before: input.value} : null;
    };
    input.onpointermove = event => {
        if (input.touch) isDragging(input.touch, event);
    };
    input.oninput = () => {
        if (!isHeldBack()) return move(input.valueAsNumber);
        input.touch.wanted = input.valueAsNumber;
        input.value = input.touch.before;
    };
    input.onchange = () => {
        if (!isHeldBack()) release?.();
    };
    input.onpointerup = event => {
        if (!isHeldBack() || !isTap(input.touch.pressed, event) || input.touch.wanted === undefined) return;
        move(input.touch.wanted);
        release?.();
    };
    for (const end of ["touchend", "touchcancel"]) input.addEventListener(end, forgetTouch);
}

// The input's own change comes after this event.
const forgetTouch = ({currentTarget: input}) =>
    setTimeout(() => {
        input.touch = null;
    });
