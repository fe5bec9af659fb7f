// Gives every chart, plotly's and ours, buttons that save it as SVG or PNG: whole, and dark on white.
if (!window.mlosrSavesCharts) {
    window.mlosrSavesCharts = true;
    const SVG = "http://www.w3.org/2000/svg";
    const [INK, PAPER] = ["26, 28, 36", "255, 255, 255"];
    const GRID = {stroke: "rgb(222, 225, 231)", "stroke-opacity": "1"};
    const FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif";
    // Those fonts are wider than the app's, for which the text was laid out.
    const FONT_SCALE = 0.92;
    const MARGIN = 12;
    const PNG_SCALE = 3;
    const INHERITED = [
        "fill",
        "fill-opacity",
        "fill-rule",
        "stroke",
        "stroke-width",
        "stroke-opacity",
        "stroke-dasharray",
        "stroke-linecap",
        "stroke-linejoin",
        "paint-order",
        "font-size",
        "font-weight",
        "font-style",
        "text-anchor",
        "dominant-baseline",
        "visibility",
        "shape-rendering",
    ];
    const FOR_THE_POINTER = ".draglayer, .hoverlayer, .zoomlayer, .lasso, .grip";
    const PLOTLY_RULES = ":is(.gridlayer, .zerolinelayer) path, .xlines-above, .ylines-above, .ticks";
    const NOT_IN_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

    const withAttributes = (element, attributes) => {
        for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
        return element;
    };
    const svg = (tag, attributes = {}) => withAttributes(document.createElementNS(SVG, tag), attributes);
    const channels = colour => colour.match(/^rgba?\((\d+, \d+, \d+)/)?.[1];

    // An element's look as attributes, with the theme's text and background colours exchanged for ours.
    const lookOf = (element, exchanges) => {
        const style = getComputedStyle(element);
        const look = Object.fromEntries(INHERITED.map(name => [name, style.getPropertyValue(name)]));
        for (const paint of ["fill", "stroke"]) {
            const colour = look[paint].replace(/^currentcolor$/i, style.color),
                own = channels(colour);
            look[paint] = exchanges.has(own) ? colour.replace(own, exchanges.get(own)) : colour;
            look[paint] = look[paint].replace(/^url\(".*(#.*)"\)/, "url($1)");
        }
        if (element.matches(PLOTLY_RULES) && look.stroke !== "none") Object.assign(look, GRID);
        look["font-size"] = `${(FONT_SCALE * parseFloat(style.fontSize)).toFixed(1)}px`;
        return look;
    };

    // A copy of a node that needs no style sheet.
    const copyOf = (node, exchanges, inherited = {}) => {
        if (!(node instanceof Element)) return node.cloneNode();
        const {display, opacity, imageRendering} = getComputedStyle(node);
        if (node.matches(FOR_THE_POINTER) || (display === "none" && !node.closest("defs"))) return "";
        const copy = node.cloneNode(),
            look = lookOf(node, exchanges);
        for (const name of copy.getAttributeNames()) {
            if (name in look || /^(class|style|opacity|tabindex|role|data-.*|aria-.*)$/.test(name)) {
                copy.removeAttribute(name);
            }
        }
        const differences = Object.entries(look).filter(([name, value]) => value !== inherited[name]);
        withAttributes(copy, Object.fromEntries(differences));
        if (opacity !== "1") copy.setAttribute("opacity", opacity);
        if (node.matches("image") && imageRendering !== "auto") {
            withAttributes(copy, {"image-rendering": "optimizeSpeed", style: "image-rendering: pixelated"});
        }
        copy.append(...Array.from(node.childNodes, child => copyOf(child, exchanges, look)));
        return copy;
    };

    const standalone = chart => {
        const isOurs = chart.matches("svg"),
            layers = isOurs ? [chart] : [...chart.querySelectorAll("svg.main-svg")];
        const inner = isOurs
            ? [chart.viewBox.baseVal.width, chart.viewBox.baseVal.height]
            : [layers[0].width.baseVal.value, layers[0].height.baseVal.value];
        const [width, height] = inner.map(size => Math.round(size) + 2 * MARGIN);
        const theme = getComputedStyle(chart.closest(".stApp") ?? document.body);
        const exchanges = new Map([
            [channels(theme.backgroundColor), PAPER],
            [channels(theme.color), INK],
        ]);
        const file = svg("svg", {width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONTS});
        file.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
        const place = {x: MARGIN, y: MARGIN, width: inner[0], height: inner[1], overflow: "visible"};
        file.append(
            svg("rect", {width, height, fill: "white"}),
            ...layers.map(layer => withAttributes(copyOf(layer, exchanges), place)),
        );
        const source = new XMLSerializer().serializeToString(file).replace(NOT_IN_XML, "\ufffd");
        return new Blob([source], {type: "image/svg+xml"});
    };

    const asPng = async drawing => {
        const image = Object.assign(new Image(), {src: URL.createObjectURL(drawing)});
        await image.decode();
        const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
        canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
        URL.revokeObjectURL(image.src);
        return canvas.convertToBlob();
    };

    const CHARTS = ".js-plotly-plot, .drawing svg.chart";

    // The page, the chart's key and, where panels share a key, the panel's number.
    const nameOf = chart => {
        const keyed = chart.closest('[class*="st-key-"]');
        const panels = [...(keyed?.querySelectorAll(CHARTS) ?? [])];
        const page = location.pathname.split("/").at(-1) || "overview";
        const key = keyed?.className.match(/st-key-(\S+)/)[1] ?? "chart";
        return (panels.length > 1 ? [page, key, panels.indexOf(chart) + 1] : [page, key]).join("-");
    };

    const save = async (chart, format) => {
        const drawing = standalone(chart);
        const href = URL.createObjectURL(format === "png" ? await asPng(drawing) : drawing);
        Object.assign(document.createElement("a"), {href, download: `${nameOf(chart)}.${format}`}).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
    };

    const addButtons = () => {
        for (const chart of document.querySelectorAll(CHARTS)) {
            const isOurs = chart.matches("svg"),
                holder = isOurs ? chart.parentElement : chart;
            if (holder.querySelector(":scope > .save-chart")) continue;
            const bar = holder.appendChild(withAttributes(document.createElement("div"), {class: "save-chart"}));
            for (const format of ["svg", "png"]) {
                const words = `Save this chart as ${format.toUpperCase()}`;
                const button = bar.appendChild(document.createElement("button"));
                withAttributes(button, {"data-format": format, "aria-label": words, title: words});
                button.onclick = () => save(isOurs ? holder.querySelector(":scope > svg.chart") : holder, format);
            }
        }
    };
    new MutationObserver(addButtons).observe(document.body, {childList: true, subtree: true});
    addButtons();
}
