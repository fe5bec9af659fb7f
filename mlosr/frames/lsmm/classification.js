// The table of ML-kNN's scores under Euclidean distance and the learned metric, and under an earlier run's.
import {drawTable} from "../../drawing/table.js";
import {follow} from "../store.js";

export default function ({root}) {
    follow(root, "lsmm", (frame, {data: {shared, earlier}}) => {
        const before = earlier ? [{...earlier.frame.rows.at(-1), badge: earlier.title}] : [];
        drawTable(root, {corner: "Classifier", columns: shared.columns, rows: [...frame.rows, ...before]});
    });
}
