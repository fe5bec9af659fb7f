// Values that the drawings of a page share: a slider's live value, a chosen row, a run's numbers.
const values = new Map();
const watchers = new Map();
const due = new Set();

export const read = name => values.get(name);

export function share(name, value) {
    values.set(name, value);
    for (const [root, watcher] of watchers) {
        if (watcher.names.includes(name)) schedule(root);
    }
}

// Draws now, and at most once a frame after one of these values or the root's size has changed.
// A root has one drawing: a second call replaces the first.
export function watch(root, names, draw) {
    if (!watchers.has(root)) resizes.observe(root);
    watchers.set(root, {names, draw});
    draw();
}

const resizes = new ResizeObserver(entries => {
    for (const entry of entries) schedule(entry.target);
});

function schedule(root) {
    if (!due.size) requestAnimationFrame(drawDue);
    due.add(root);
}

function drawDue() {
    const roots = [...due];
    due.clear();
    for (const root of roots) {
        if (root.isConnected) {
            watchers.get(root).draw();
        } else {
            watchers.delete(root);
            resizes.unobserve(root);
        }
    }
}
