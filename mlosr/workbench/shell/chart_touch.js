// Plotly would zoom or pan under a finger that means to scroll. A tap still reaches it, as a click.
if (!window.mlosrScrollsOverCharts) {
    window.mlosrScrollsOverCharts = true;
    window.addEventListener(
        "touchstart",
        event => {
            if (event.target.closest(".js-plotly-plot")) event.stopPropagation();
        },
        true,
    );
}
