package seat

// maxReceipts is ample: a delivery is repeated only by a deliverd that died while sending it.
const maxReceipts = 1024

// A receipt is the result of the first Send of a delivery.
type receipt struct {
	steered bool
	err     error
}

// receipts holds those of the latest deliveries.
type receipts struct {
	byDelivery map[string]receipt
	order      []string
}

func (r *receipts) find(deliveryID string) (receipt, bool) {
	found, ok := r.byDelivery[deliveryID]
	return found, ok
}

func (r *receipts) add(deliveryID string, result receipt) {
	if r.byDelivery == nil {
		r.byDelivery = map[string]receipt{}
	}
	r.byDelivery[deliveryID] = result
	if r.order = append(r.order, deliveryID); len(r.order) > maxReceipts {
		delete(r.byDelivery, r.order[0])
		r.order = r.order[1:]
	}
}
