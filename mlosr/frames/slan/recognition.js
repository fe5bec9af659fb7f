// The table of SLAN's scores, beside an earlier run's and the trivial answers'.
import {drawTable} from "../../drawing/table.js";
import {follow} from "../store.js";

export default function ({root}) {
    follow(root, "slan", (frame, {data: {shared, earlier}}) => {
        const rows = [
            {title: "SLAN", scores: frame.scores},
            earlier && {title: earlier.title, scores: earlier.frame.scores},
            {title: "Always known", scores: shared.alwaysKnown, isBaseline: true},
            {title: "Chance", scores: frame.chance, isBaseline: true},
        ];
        drawTable(root, {corner: "Recognition", columns: shared.columns, rows: rows.filter(Boolean), narrow: true});
    });
}
