// Additive synthesis: every sample sums a bank of sine oscillators, using the hardware sine.
#include "../support.cuh"

constexpr int SAMPLES = 256 << 10, TONES = 512;

extern "C" __global__ void tones_sine(const float4* tones, float* out, int count, float dt) {
  __shared__ float4 s[TONES];  // x: angular frequency, y: phase, z: amplitude
  for (int j = threadIdx.x; j < count; j += blockDim.x) s[j] = tones[j];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float t = i * dt, sum = 0;
#pragma unroll 8
  for (int j = 0; j < count; j++) {
    float4 tone = s[j];
    sum += tone.z * __sinf(tone.x * t + tone.y);
  }
  out[i] = sum;
}

int main() {
  vector<float4> tones(TONES);
  for (auto& t : tones) t = float4{rndf(1, 60), rndf(-3, 3), rndf(0, 1), 0};
  float4* d_tones = upload(tones);
  float* d_out = filled<float>(SAMPLES);
  tones_sine<<<SAMPLES / 256, 256>>>(d_tones, d_out, TONES, 1.0f / SAMPLES);
  auto out = download(d_out, SAMPLES);
  bool ok = true;
  for (float v : out) ok &= std::isfinite(v);
  for (int i = 0; i < SAMPLES; i += 127) {
    double sum = 0;
    for (auto& t : tones) sum += t.z * sin(double(t.x) * i / SAMPLES + t.y);
    ok &= close_to(out[i], sum, 2e-3);
  }
  report("tones_sine", ok);
}
