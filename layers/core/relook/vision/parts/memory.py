"""What good parts show at each place of the canvas, in bounded room, and how far another part lies from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from relook.vision.arrays import Floats, size_of, square
from relook.vision.networks import row_products
from relook.vision.parts.specimen import CELLS_PER_TOKEN, Specimen
from relook.vision.tokens import WIDTH

SLOTS = 20  # for each place; of more good parts, those are kept there that stand best for the rest
NEIGHBOURS = 8
FOLDS = 10
KEPT_VARIANCE = 0.97
PLAY_CELLS = 2  # how far a mark may lie from where good parts have it
COLOUR_PLAY_CELLS = 4
NOISE_LEVELS = 2
SPOT_POWER = 0.3  # a token counts for more where it holds a sharp spot, which it is too coarse to see well
BACKDROP_WEIGHT = 0.6  # dust there is no defect, but a dim piece of the part may have been taken for backdrop
FAR = 2  # the greatest cosine distance


@dataclass(frozen=True)
class Differences:
    """How one part differs from the good ones."""

    maps: Floats  # appearance, layout, absence, spot, mark and colour, each as rows by columns of cells
    median_distance: float  # from its tokens to the nearest good ones; high for another product


@dataclass(frozen=True)
class Subspace:
    """The directions in which good tokens hardly vary."""

    mean: Floats
    rare_axes: Floats

    @classmethod
    def of(cls, tokens: Floats) -> "Subspace":
        mean = tokens.mean(axis=0)
        centred = np.ascontiguousarray((tokens - mean).T)
        variances, axes = np.linalg.eigh(row_products(centred, centred))
        rare = np.cumsum(variances) <= (1 - KEPT_VARIANCE) * variances.sum()
        return cls(mean, np.ascontiguousarray(axes.T[rare]))

    def residuals(self, tokens: Floats) -> Floats:
        return np.asarray(np.square(row_products(tokens - self.mean, self.rare_axes)).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Memory:
    """What up to `SLOTS` good parts show at each place.

    Every array but the last two is slots by rows by columns, of tokens or of cells, by channels.
    """

    parts: int  # how many it was made from
    owners: Floats  # the index of the good part that fills each slot
    early: Floats
    late: Floats
    spots: Floats  # the strongest in each token's square
    marks: Floats
    colours: Floats
    usual_spots: Floats  # for each channel
    usual_marks: Floats

    @classmethod
    def of(cls, good: Sequence[Specimen]) -> "Memory":
        owners = _representatives(good)
        cell_owners = owners.repeat(CELLS_PER_TOKEN, axis=1).repeat(CELLS_PER_TOKEN, axis=2)
        tokens = _gathered([each.tokens for each in good], owners)
        memory = cls(
            parts=len(good),
            owners=owners,
            early=tokens[..., :WIDTH].astype(np.float32),
            late=tokens[..., WIDTH:].astype(np.float32),
            spots=_gathered([_by_token(_spread(each.spots, 1)) for each in good], owners),
            marks=_gathered([_spread(each.marks, PLAY_CELLS) for each in good], cell_owners),
            colours=_gathered([_spread(each.colours, COLOUR_PLAY_CELLS) for each in good], cell_owners),
            usual_spots=np.median([np.median(each.spots[each.on_part > 0], axis=0) for each in good], axis=0),
            usual_marks=np.median([np.median(each.marks[each.on_part > 0], axis=0) for each in good], axis=0),
        )
        _ = memory._usual_distances, memory._subspaces  # now, so that no inspection pays for them
        return memory

    @property
    def cells(self) -> tuple[int, int]:
        """The width and height of the grid of cells."""
        return size_of(self.marks[0])

    def differences(self, specimen: Specimen, without: int | None = None) -> Differences:
        """How far the part lies from the good ones, in each measure. `without` leaves one good part out."""
        grid, cells = specimen.tokens.shape[:2], self.cells
        early, late = (np.ascontiguousarray(each, np.float32) for each in np.hsplit(_rows(specimen.tokens), 2))
        absent = self.owners == without
        fine, both = self._distances(early, late, absent)
        neighbours, nearest = _nearest(both, len(self.owners))
        subspace = self._subspaces[0 if without is None else 1 + without % FOLDS]
        novelty = np.sqrt(nearest / self._usual_distances[neighbours].mean(axis=1) * subspace.residuals(late))
        layout = _layout(fine, grid)
        detail = layout if specimen.aligned else fine.min(axis=1).clip(0)
        seen = cv2.resize(specimen.seen.astype(np.float32), grid[::-1], interpolation=cv2.INTER_AREA) ** 2
        novelty, detail, layout, absence = (
            _smoothed(each.reshape(grid) * seen, cells) for each in (novelty, detail, layout, _absence(both, absent))
        )
        spot, mark, colour = self._cell_maps(specimen, neighbours, absent)
        appearance = np.sqrt(novelty * detail * _spread(spot, 1).clip(0.5) ** SPOT_POWER)
        weights = np.maximum(_spread(specimen.on_part, CELLS_PER_TOKEN), BACKDROP_WEIGHT) * specimen.seen
        maps = [*(each * weights for each in (appearance, layout, absence)), spot, mark, colour]
        on_part = _by_token(specimen.on_part[..., None]).ravel() > 0
        return Differences(np.array(maps, np.float32), float(np.median(nearest[on_part])))

    def _cell_maps(self, specimen: Specimen, neighbours: Floats, absent: Floats) -> list[Floats]:
        """Spots and marks as multiples of what good parts reach, and colour as its distance beyond theirs."""
        present = ~_by_cell(absent)[..., None]
        spots = _by_cell(_rows(self.spots)[neighbours].max(axis=1).reshape(*absent.shape[1:], -1), row_axis=0)
        marks = self.marks.max(axis=0, where=present, initial=0)
        colours = self.colours.max(axis=0, where=present, initial=-np.inf)
        maps = (
            (specimen.spots / (spots + self.usual_spots + NOISE_LEVELS)).max(axis=2),
            (specimen.marks / (marks + self.usual_marks + NOISE_LEVELS)).max(axis=2),
            cv2.GaussianBlur(np.linalg.norm((specimen.colours - colours).clip(0), axis=2), (0, 0), 1.2),
        )
        return [each * specimen.on_part for each in maps]

    def _distances(self, early: Floats, late: Floats, absent: Floats) -> tuple[Floats, Floats]:
        """The cosine distance from each token to each one held: in the early layer, and in both."""
        fine = row_products(early, _rows(self.early))
        both = row_products(late, _rows(self.late))
        both += fine
        both *= -0.5
        both += 1
        np.subtract(1, fine, out=fine)
        fine[:, absent.ravel()] = both[:, absent.ravel()] = FAR
        return fine, both

    @cached_property
    def _usual_distances(self) -> Floats:
        """How far each token held lies from those of other good parts, plus the median of that."""
        if len(self.owners) == 1:
            return np.ones(self.owners.size, np.float32)
        nearest = []
        for owners, early, late in zip(self.owners, self.early, self.late, strict=True):
            both = self._distances(_rows(early), _rows(late), np.zeros(self.owners.shape, bool))[1]
            both[owners.reshape(-1, 1) == self.owners.ravel()] = FAR
            nearest.append(both.min(axis=1))
        distances = np.concatenate(nearest).clip(1e-3)
        return np.asarray(distances + np.median(distances))

    @cached_property
    def _subspaces(self) -> list[Subspace]:
        """The subspace of all the tokens held, and then one without each fold of the good parts."""
        late, folds = _rows(self.late), self.owners.ravel() % FOLDS
        left_out = range(min(FOLDS, self.parts)) if self.parts > 1 else ()
        return [Subspace.of(late), *(Subspace.of(late[folds != fold]) for fold in left_out)]


def _representatives(good: Sequence[Specimen]) -> Floats:
    """The good part to keep in each slot and place: the one that brings the others nearest to something kept."""
    grid = good[0].tokens.shape[:2]
    if len(good) <= SLOTS:
        return np.asarray(np.indices((len(good), *grid))[0])
    owners = np.zeros((SLOTS, *grid), int)
    for row, column in np.ndindex(*grid):
        tokens = np.array([each.tokens[row, column] for each in good], np.float32)
        likeness = row_products(tokens, tokens)
        best = np.full(len(good), -FAR, np.float32)
        for slot in range(SLOTS):
            gains = np.maximum(likeness, best).sum(axis=1)
            gains[owners[:slot, row, column]] = -np.inf
            owners[slot, row, column] = chosen = gains.argmax()
            best = np.maximum(best, likeness[chosen])
    return owners


def _gathered(arrays: Sequence[Floats], owners: Floats) -> Floats:
    """Slots by rows by columns by channels, each from the array of its owner."""
    gathered = np.empty((*owners.shape, arrays[0].shape[-1]), arrays[0].dtype)
    for index, array in enumerate(arrays):
        slots, rows, columns = np.nonzero(owners == index)
        gathered[slots, rows, columns] = array[rows, columns]
    return gathered


def _nearest(distances: Floats, slots: int) -> tuple[Floats, Floats]:
    """For each row, the columns of its nearest few, and the least distance. They are sought in the best places only."""
    by_place = distances.reshape(len(distances), slots, -1)
    places = by_place.shape[2]
    best_places = np.argpartition(by_place.min(axis=1), NEIGHBOURS)[:, :NEIGHBOURS]
    columns = (best_places[:, None] + places * np.arange(slots)[:, None]).reshape(len(distances), -1)
    candidates = np.take_along_axis(distances, columns, axis=1)
    chosen = np.argpartition(candidates, NEIGHBOURS - 1)[:, :NEIGHBOURS]
    return np.take_along_axis(columns, chosen, axis=1), candidates.min(axis=1).clip(0)


def _layout(distances: Floats, grid: tuple[int, ...]) -> Floats:
    """The distance to the nearest token within one place, from the part to the good ones or back, if that is more."""
    places = np.indices(grid).reshape(2, -1)
    apart = np.abs(places[:, :, None] - places[:, None]).max(axis=0)
    nearby = np.where(apart <= 1, distances.reshape(len(apart), -1, len(apart)).min(axis=1), FAR)
    return np.asarray(np.maximum(nearby.min(axis=0), nearby.min(axis=1)).clip(0).reshape(grid))


def _absence(distances: Floats, absent: Floats) -> Floats:
    """The distance from each token of the best-matched slot to its nearest anywhere on the part."""
    missed = distances.min(axis=0).clip(0).reshape(absent.shape)
    peaks = np.where(absent.all(axis=(1, 2)), np.inf, (missed * ~absent).max(axis=(1, 2)))
    return np.asarray((missed * ~absent)[peaks.argmin()])


def _rows(array: Floats) -> Floats:
    return array.reshape(-1, array.shape[-1])


def _spread(channels: Floats, cells: int) -> Floats:
    return cv2.dilate(channels, square(2 * cells + 1))


def _by_token(channels: Floats) -> Floats:
    rows, columns, depth = channels.shape
    side = CELLS_PER_TOKEN
    return np.asarray(channels.reshape(rows // side, side, columns // side, side, depth).max(axis=(1, 3)))


def _by_cell(array: Floats, row_axis: int = 1) -> Floats:
    return array.repeat(CELLS_PER_TOKEN, axis=row_axis).repeat(CELLS_PER_TOKEN, axis=row_axis + 1)


def _smoothed(by_token: Floats, cells: tuple[int, int]) -> Floats:
    """A map of tokens, blurred onto the grid of cells. A lone odd token counts for less than several together."""
    smooth = cv2.GaussianBlur(by_token.astype(np.float32), (3, 3), 0.55, borderType=cv2.BORDER_REPLICATE)
    return cv2.resize(smooth, cells, interpolation=cv2.INTER_LINEAR)
