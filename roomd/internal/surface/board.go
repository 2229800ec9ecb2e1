package surface

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
)

// The grid on which a card without a placement is put.
const (
	cardWidth, cardHeight = 320, 200
	gap                   = 40
	gridColumns           = 4
)

// A board is what is on a surface, by key, without the bodies.
type board map[string]*pb.SurfaceVersion

type rect struct{ x, y, w, h float64 }

func rectOf(p *pb.Placement) rect {
	return rect{p.GetX(), p.GetY(), cmp.Or(p.GetW(), cardWidth), cmp.Or(p.GetH(), cardHeight)}
}

func areaOf(version *pb.SurfaceVersion) rect { return rectOf(version.GetItem().GetPlacement()) }

// overlaps is false for two that only touch.
func (r rect) overlaps(other rect) bool {
	return r.x < other.x+other.w && other.x < r.x+r.w && r.y < other.y+other.h && other.y < r.y+r.h
}

// holds goes by the other's centre. The right and bottom edges belong to the neighbour.
func (r rect) holds(other rect) bool {
	x, y := other.x+other.w/2, other.y+other.h/2
	return r.x <= x && x < r.x+r.w && r.y <= y && y < r.y+r.h
}

func (b board) where(keep func(*pb.SurfaceItem) bool) (kept []*pb.SurfaceVersion) {
	for _, version := range b {
		if keep(version.GetItem()) {
			kept = append(kept, version)
		}
	}
	slices.SortFunc(kept, func(a, b *pb.SurfaceVersion) int { return cmp.Compare(a.GetCreated(), b.GetCreated()) })
	return kept
}

// frames are in the order of their numbers. The other lists are oldest first too.
func (b board) frames() []*pb.SurfaceVersion {
	return b.where(func(item *pb.SurfaceItem) bool { return item.GetKind() == kindFrame })
}

func (b board) connectors() []*pb.SurfaceVersion {
	return b.where(func(item *pb.SurfaceItem) bool { return item.GetKind() == kindConnector })
}

// cards includes the shapes.
func (b board) cards() []*pb.SurfaceVersion { return b.where(isCard) }

func (b board) cardsIn(frame rect) []*pb.SurfaceVersion {
	return b.where(func(item *pb.SurfaceItem) bool { return isCard(item) && frame.holds(rectOf(item.GetPlacement())) })
}

func isCard(item *pb.SurfaceItem) bool {
	return item.GetKind() != kindFrame && item.GetKind() != kindConnector
}

func (b board) within(sight event.Range) board {
	seen := maps.Clone(b)
	maps.DeleteFunc(seen, func(_ string, version *pb.SurfaceVersion) bool { return !sees(sight, version) })
	return seen
}

// openGrid is where cards go that name no frame.
var openGrid = rect{0, 0, gridColumns*(cardWidth+gap) - gap, math.Inf(1)}

func gridOf(frame rect) rect {
	return rect{frame.x + gap, frame.y + gap, frame.w - gap, frame.h - gap}
}

// freeSlot gives the first slot of a grid, row by row, that none of the items but self touches, or nil.
func freeSlot(grid rect, items []*pb.SurfaceVersion, self string) *pb.Placement {
	var best *pb.Placement
	for x := grid.x; x+cardWidth <= grid.x+grid.w && (best == nil || best.GetY() > grid.y); x += cardWidth + gap {
		slot := rect{x, grid.y, cardWidth, cardHeight}
		for blocked := true; blocked; {
			blocked = false
			for _, item := range items {
				if taken := areaOf(item); item.GetItem().GetKey() != self && taken.overlaps(slot) {
					// Straight to the row below it, since it may be thousands of rows tall.
					slot.y += math.Ceil((taken.y+taken.h-slot.y)/(cardHeight+gap)) * (cardHeight + gap)
					blocked = true
				}
			}
		}
		if slot.y+cardHeight <= grid.y+grid.h && (best == nil || slot.y < best.GetY()) {
			best = &pb.Placement{X: &slot.x, Y: &slot.y, W: &slot.w, H: &slot.h}
		}
	}
	return best
}

// frontWindow is the one that a reader gets who names none.
func (b board) frontWindow() string {
	if len(b.frames()) > 0 {
		return "frame:1"
	}
	return "newest"
}

func (b board) frame(number int) (*pb.SurfaceVersion, error) {
	frames := b.frames()
	if number < 1 || number > len(frames) {
		return nil, fault.NotFound("SURFACE_FRAME_NOT_FOUND", "There is no frame %d; the surface has %d.", number, len(frames))
	}
	return frames[number-1], nil
}

// window gives a window's items in its order, without their connectors.
func (b board) window(name string) ([]*pb.SurfaceVersion, error) {
	kind, argument, _ := strings.Cut(name, ":")
	switch number, err := strconv.Atoi(argument); {
	case name == "newest":
		return newestFirst(b.cards()), nil
	case name == "unframed":
		frames := b.frames()
		return newestFirst(slices.DeleteFunc(b.cards(), func(card *pb.SurfaceVersion) bool {
			return slices.ContainsFunc(frames, func(frame *pb.SurfaceVersion) bool { return areaOf(frame).holds(areaOf(card)) })
		})), nil
	case kind == "frame" && err == nil:
		frame, err := b.frame(number)
		return inReadingOrder(b.cardsIn(areaOf(frame))), err
	case kind == "key" && isKey(argument):
		return b.where(func(item *pb.SurfaceItem) bool { return item.GetKey() == argument }), nil
	case kind == "region":
		var r rect
		if _, err := fmt.Sscanf(argument+"\n", "%g,%g,%g,%g\n", &r.x, &r.y, &r.w, &r.h); err == nil && r.w > 0 && r.h > 0 {
			return inReadingOrder(slices.DeleteFunc(b.cards(), func(card *pb.SurfaceVersion) bool { return !r.overlaps(areaOf(card)) })), nil
		}
	}
	return nil, fault.Invalid(codeWindowInvalid, "window must be newest, unframed, frame:N, key:KEY or region:X,Y,W,H.")
}

func newestFirst(cards []*pb.SurfaceVersion) []*pb.SurfaceVersion {
	slices.Reverse(cards)
	return cards
}

func inReadingOrder(cards []*pb.SurfaceVersion) []*pb.SurfaceVersion {
	slices.SortFunc(cards, func(a, b *pb.SurfaceVersion) int {
		return cmp.Or(cmp.Compare(areaOf(a).y, areaOf(b).y), cmp.Compare(areaOf(a).x, areaOf(b).x),
			cmp.Compare(a.GetItem().GetKey(), b.GetItem().GetKey()))
	})
	return cards
}
