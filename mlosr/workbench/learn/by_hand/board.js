// The matrices of the frame shown. board.py writes their markup from the lesson's own six rows, and no user's text.
import {follow} from "../../../frames/store.js";

export default function ({root, data}) {
    follow(root, data.kind, ({board}) => {
        if (root.board !== board) root.innerHTML = root.board = board;
    });
}
