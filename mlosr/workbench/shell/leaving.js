// Asks before the tab is closed or reloaded while the page bears the mark of reviews.py.
window.onbeforeunload = event => {
    if (document.querySelector(".unsaved-decisions")) event.preventDefault();
};
