"""The library's arguments that settings stand for, as a remedy names them."""

SETTING_OF_ARGUMENT = {
    "train_size": "the training share",
    "unknown_labels": "the unknown labels",
    "n_components": "LSMM's rank",
    "Features.n_components": "the PCA components",
}
