"""Policies as a user would write them, which always make the same move."""


def first_legal(observation, mask):
    return mask.argmax(axis=1)


def last_legal(observation, mask):
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)
