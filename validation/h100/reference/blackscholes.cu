// Black-Scholes call prices averaged over shocks to spot and expiry: float, float intrinsics, double.
#include "../support.cuh"

constexpr int N = 352 << 10, N_DOUBLE = 112 << 10, SHOCKS = 16;

struct Float {
  using T = float;
  static __device__ T exp(T x) { return expf(x); }
  static __device__ T log(T x) { return logf(x); }
  static __device__ T rsqrt(T x) { return rsqrtf(x); }
  static __device__ T cdf(T x) { return 0.5f * erfcf(-0.70710678f * x); }
};
struct Fast {
  using T = float;
  static __device__ T exp(T x) { return __expf(x); }
  static __device__ T log(T x) { return __logf(x); }
  static __device__ T rsqrt(T x) { return rsqrtf(x); }
  static __device__ T cdf(T x) {  // Abramowitz and Stegun, formula 26.2.17
    T k = __fdividef(1, 1 + 0.2316419f * fabsf(x));
    T poly = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    T tail = 0.39894228f * __expf(-0.5f * x * x) * poly;
    return x > 0 ? 1 - tail : tail;
  }
};
struct Double {
  using T = double;
  static __device__ T exp(T x) { return ::exp(x); }
  static __device__ T log(T x) { return ::log(x); }
  static __device__ T rsqrt(T x) { return ::rsqrt(x); }
  static __device__ T cdf(T x) { return 0.5 * erfc(-0.7071067811865476 * x); }
};

template <class F, class T = typename F::T>
__device__ void price(const T* spot, const T* strike, const T* years, T* out, T rate, T vol, int shocks) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  T s = spot[i], k = strike[i], t = years[i], inv_k = 1 / k, inv_vol = 1 / vol, sum = 0;
  for (int j = 0; j < shocks; j++) {
    T inv_root = F::rsqrt(t);
    T d1 = (F::log(s * inv_k) + (rate + T(0.5) * vol * vol) * t) * inv_root * inv_vol;
    T d2 = d1 - vol * t * inv_root;
    sum += s * F::cdf(d1) - k * F::exp(-rate * t) * F::cdf(d2);
    s *= T(1.0078125);
    t += T(0.03125);
  }
  out[i] = sum / shocks;
}

extern "C" __global__ void blackscholes_float(const float* s, const float* k, const float* t, float* out, float rate,
                                              float vol, int shocks) {
  price<Float>(s, k, t, out, rate, vol, shocks);
}
extern "C" __global__ void blackscholes_fast(const float* s, const float* k, const float* t, float* out, float rate,
                                             float vol, int shocks) {
  price<Fast>(s, k, t, out, rate, vol, shocks);
}
extern "C" __global__ void blackscholes_double(const double* s, const double* k, const double* t, double* out,
                                               double rate, double vol, int shocks) {
  price<Double>(s, k, t, out, rate, vol, shocks);
}

constexpr double RATE = 0.03, VOL = 0.25;
static vector<float> spot, strike, years;

template <class T>
bool right(const vector<T>& out, double tol) {
  for (T v : out)
    if (!std::isfinite(v)) return false;
  for (size_t i = 0; i < out.size(); i += 37) {
    double s = spot[i], k = strike[i], t = years[i], sum = 0;
    for (int j = 0; j < SHOCKS; j++, s *= 1.0078125, t += 0.03125) {
      double d1 = (log(s / k) + (RATE + VOL * VOL / 2) * t) / (VOL * sqrt(t)), d2 = d1 - VOL * sqrt(t);
      sum += (s * erfc(-d1 / sqrt(2.0)) - k * exp(-RATE * t) * erfc(-d2 / sqrt(2.0))) / 2;
    }
    if (!close_to(out[i], sum / SHOCKS, tol)) return false;
  }
  return true;
}
static double* upload_doubles(const vector<float>& v) {
  return upload(vector<double>(v.begin(), v.begin() + N_DOUBLE));
}

int main() {
  spot = random_floats(N, 20, 60);
  strike = random_floats(N, 20, 60);
  years = random_floats(N, 0.25f, 5);
  float *s = upload(spot), *k = upload(strike), *t = upload(years), *out = filled<float>(N);
  blackscholes_float<<<N / 128, 128>>>(s, k, t, out, RATE, VOL, SHOCKS);
  report("blackscholes_float", right(download(out, N), 1e-4));

  out = filled<float>(N);
  blackscholes_fast<<<N / 128, 128>>>(s, k, t, out, RATE, VOL, SHOCKS);
  report("blackscholes_fast", right(download(out, N), 1e-3));

  double *ds = upload_doubles(spot), *dk = upload_doubles(strike), *dt = upload_doubles(years);
  double* dout = filled<double>(N_DOUBLE);
  blackscholes_double<<<N_DOUBLE / 128, 128>>>(ds, dk, dt, dout, RATE, VOL, SHOCKS);
  report("blackscholes_double", right(download(dout, N_DOUBLE), 1e-10));
}
