from helper import SLOT


def strategy(view):
    return (SLOT + view.tied_rank) % 4
