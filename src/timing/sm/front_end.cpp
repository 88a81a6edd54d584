#include "timing/sm/front_end.hpp"

namespace warpsim::timing {

void FrontEnd::wake_far() {
  first_far_ = kNever;
  for (Warps rest = far_; rest != 0; rest &= rest - 1) {
    const unsigned seat = std::countr_zero(rest);
    const Cycles ready = edge_at(seats_[seat].warp->wait.until);
    if (ready <= now_) {
      ready_ |= Warps{1} << seat;
    } else {
      first_far_ = std::min(first_far_, ready);
    }
  }
  far_ &= ~ready_;
}

unsigned FrontEnd::choose_greedily(Warps candidates) const {
  if ((candidates >> last_seat_ & 1) != 0) return last_seat_;
  unsigned oldest = std::countr_zero(candidates);
  for (Warps rest = candidates & (candidates - 1); rest != 0; rest &= rest - 1) {
    const unsigned seat = std::countr_zero(rest);
    if (seats_[seat].warp->started < seats_[oldest].warp->started) oldest = seat;
  }
  return oldest;
}

}  // namespace warpsim::timing
