// The ranked rows (see ranked.py). Streamlit's own grid would cut long cells off.
import {html} from "../../drawing/svg.js";

const content = cell => (cell.photo ? html("img", {src: `data:image/jpeg;base64,${cell.photo}`, alt: ""}) : cell);

export default function ({root, data}) {
    const contents = JSON.stringify(data);
    if (root.contents === contents) return;
    Object.assign(root, {contents, tabIndex: 0});
    root.replaceChildren(
        html(
            "table",
            {"aria-label": "The batch, ranked"},
            html(
                "thead",
                {},
                html(
                    "tr",
                    {},
                    data.headings.map(heading => html("th", {scope: "col"}, heading)),
                ),
            ),
            html(
                "tbody",
                {},
                data.rows.map(row =>
                    html(
                        "tr",
                        {},
                        row.map(cell => html("td", {}, content(cell))),
                    ),
                ),
            ),
        ),
    );
}
