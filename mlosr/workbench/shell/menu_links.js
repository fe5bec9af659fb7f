// A link to another page carries the experiment, so that it can be copied or opened in a new tab.
// Streamlit gives such a link only the page's path.
if (!window.mlosrCompletesLinks) {
    window.mlosrCompletesLinks = true;
    const LINKS = 'a:is([data-testid^="stTopNav"], [data-testid="stSidebarNavLink"], [data-testid^="stPageLink"])';
    const complete = () => {
        for (const link of document.querySelectorAll(LINKS)) {
            // The query is empty for a moment during a change of page.
            if (location.search && link.search !== location.search) link.search = location.search;
        }
    };
    new MutationObserver(complete).observe(document.body, {childList: true, subtree: true});
    for (const action of ["pointerover", "pointerdown", "focusin", "keydown"]) {
        window.addEventListener(action, complete, true);
    }
    // Streamlit would take a click that asks for a new tab or window as a plain one.
    window.addEventListener(
        "click",
        event => {
            if ((event.ctrlKey || event.metaKey || event.shiftKey) && event.target.closest(LINKS))
                event.stopPropagation();
        },
        true,
    );
    complete();
}
