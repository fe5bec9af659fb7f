// The detectors' scores at the live false-alarm rate, above the trivial answers'. The first of those is chance.
import {read, watch} from "../../drawing/shared.js";
import {drawTable} from "../../drawing/table.js";

export default function ({root, data}) {
    watch(root, ["detectors"], () => {
        if (!read("detectors")) return;
        const {detectors, chance} = read("detectors");
        const rows = [
            ...detectors.map(one => ({title: one.name, scores: one, badge: one.seesBatch && "sees all rows"})),
            ...data.trivial.map(({title, scores}, place) => ({
                title,
                scores: place ? scores : chance,
                isBaseline: true,
            })),
        ];
        drawTable(root, {corner: "Detector", columns: data.columns, rows});
    });
}
