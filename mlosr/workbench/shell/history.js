// One action of the visitor's makes at most one entry in the browser's history.
// Streamlit adds an entry for each change of the path or of the query, and a change of page makes several.
if (!window.mlosrGroupsHistory) {
    window.mlosrGroupsHistory = true;
    let hasActed = false;
    for (const action of ["pointerup", "click", "keydown", "change", "drop"]) {
        window.addEventListener(
            action,
            () => {
                hasActed = true;
            },
            true,
        );
    }
    window.addEventListener("popstate", () => {
        hasActed = false;
    });
    const addEntry = history.pushState.bind(history);
    history.pushState = (...entry) => {
        if (hasActed) {
            addEntry(...entry);
        } else {
            history.replaceState(...entry);
        }
        hasActed = false;
    };
}
