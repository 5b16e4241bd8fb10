// Prints the wall and CPU seconds that PCL takes to read a PLY or PCD file, and the sum of its x.
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>
#include <pcl/point_types.h>

#include <chrono>
#include <ctime>
#include <format>
#include <iostream>
#include <string>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: pcl_read SCAN\n";
    return 2;
  }
  const std::string path = argv[1];
  pcl::PointCloud<pcl::PointXYZRGB> cloud;
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  if ((path.ends_with(".ply") ? pcl::io::loadPLYFile(path, cloud) : pcl::io::loadPCDFile(path, cloud)) < 0)
    return 1;
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  double sum = 0;
  for (const auto& point : cloud) sum += point.x;
  std::cout << std::format("{} {} {}\n", time.count(), cpu_seconds, sum);
}
