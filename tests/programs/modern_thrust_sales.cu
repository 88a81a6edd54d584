// nvcc: --extended-lambda -O3
// Sales per shop with Thrust: sort_by_key, reduce_by_key, scans and lambdas.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <cstdio>

static unsigned nextRandom() {
  static unsigned state = 4197u;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

int main() {
  const int n = 20000;
  thrust::host_vector<int> hostShop(n), hostAmount(n);
  for (int i = 0; i < n; i++) {
    hostShop[i] = nextRandom() % 12 * 1000 - 3000;
    hostAmount[i] = nextRandom() % 500;
  }
  thrust::device_vector<int> shop = hostShop, amount = hostAmount;
  int tax = 7;
  thrust::transform(amount.begin(), amount.end(), amount.begin(),
                    [tax] __device__(int v) { return v + v * tax / 100; });
  thrust::stable_sort_by_key(shop.begin(), shop.end(), amount.begin());

  thrust::device_vector<int> ids(n), totals(n);
  auto ends = thrust::reduce_by_key(shop.begin(), shop.end(), amount.begin(), ids.begin(), totals.begin());
  int shops = ends.first - ids.begin();
  totals.resize(shops);
  thrust::device_vector<int> running(shops);
  thrust::inclusive_scan(totals.begin(), totals.end(), running.begin());
  for (int i = 0; i < shops; i++) printf("shop %5d: %7d, running %8d\n", (int)ids[i], (int)totals[i], (int)running[i]);

  printf("best shop is #%d\n", (int)(thrust::max_element(totals.begin(), totals.end()) - totals.begin()));
  printf("%d large sales\n",
         (int)thrust::count_if(amount.begin(), amount.end(), [] __device__(int v) { return v > 500; }));
  thrust::exclusive_scan(amount.begin(), amount.end(), amount.begin());
  printf("prefixes %d %d %d\n", (int)amount[1], (int)amount[12345], (int)amount[n - 1]);
  return 0;
}
